"""A review as remarks, each with the fixture's files that it is about."""

import re
from collections.abc import Set

from pytest_llmbench.skills.fields import FIELD, join_fields
from pytest_llmbench.skills.remarks import (
    BOLD_DEPTH,
    DEEPEST,
    LEADING_PLACE,
    PLACE_DEPTH,
    TEXT_DEPTH,
    FileNames,
    Remark,
    as_written,
    folded,
    is_printed,
)

_HEADING = re.compile(r" {0,3}(#{1,6}) |\s*(?:\d+\. )?\*\*[^*]+\*\*:?\s*$|\s*(?:<details>)?<summary>")
_ITEM = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)]) |\||.* \| ")
_QUOTED_FIELD = re.compile(r"^\s*> ?(?=(?:- )?\*\*[^*]{1,40}(?::\*\*|\*\*:))")
_ENDS_IN_A_PLACE = re.compile(r"\.\w+:\d[\d-]*[):]*$")
_TERMINAL_STYLE = re.compile("\x1b\\[[\\d;]*m")


def outline(reply: str, names: FileNames, printed: Set[str], prose: str) -> list[Remark]:
    """In order. The lines in `printed` are the fixture's own, and so are quotations wherever they stand.

    `prose` is the fixture on one line, since a field may quote a sentence whatever its line breaks.
    """
    root, *remarks = _read(reply, names, printed).family()
    join_fields(remarks, names, printed, prose)
    last = root
    for remark in [root, *remarks]:
        remark.children = []
    for remark in remarks:
        last = _attach(remark, last)
    _assign_files(root, set())
    return remarks


def _read(reply: str, names: FileNames, printed: Set[str]) -> Remark:
    root = last = Remark("", 0)
    is_open = in_fence = is_quoting = False
    lines = _TERMINAL_STYLE.sub("", reply).split("\n")
    if all(line.startswith(">") for line in lines if line.strip()):
        lines = [line[1:].removeprefix(" ") for line in lines]
    for line in (_QUOTED_FIELD.sub("", line) for line in lines):
        text = folded(line)
        if line.lstrip("> \t").startswith(("```", "~~~")):
            in_fence, is_open = not in_fence, False
            # A fence that follows no word of a file holds the review itself.
            is_quoting = in_fence and last.files_near
        elif not text.strip("{}[],") or not text.strip("|-: "):
            is_open = False
        elif is_printed(text, printed) or ((is_quoting or text.startswith(">")) and not names.named_in(text)):
            last.quoted.append(text)
            last.written_quote = last.written_quote or as_written(line)
            is_open = False
        else:
            depth, named = _depth(line, text, names), names.named_in(text)
            labelled = FIELD.match(text)
            # Wrapped prose may have a colon after its first words too.
            is_a_field = labelled and (last.label or "**" in line or text.startswith('"', labelled.end()))
            starts_anew = _ITEM.match(line) or (named and last.named) or is_a_field
            if is_open and depth >= TEXT_DEPTH and not starts_anew:
                last.text, last.named = f"{last.text[-2000:]} {text}", last.named | named
                last.written = f"{last.written[-2000:]} {as_written(line)}"
                continue
            last = _attach(
                Remark(text, depth, None, named, is_heading=depth < TEXT_DEPTH, quoted_above=last.quoted), last
            )
            last.written = as_written(line)
            if labelled and not (depth < PLACE_DEPTH and text[labelled.end() :]) and not (labelled[3] and named):
                last.label = labelled[1] or labelled[2] or labelled[3]
            is_open = not last.is_heading and not text.endswith((".", ":", "|"))
    return root


def _attach(remark: Remark, last: Remark) -> Remark:
    """Under the nearest remark that is less deep."""
    while last.depth >= remark.depth and last.parent:
        last = last.parent
    remark.parent = last
    last.children.append(remark)
    return remark


def _depth(line: str, text: str, names: FileNames) -> int:
    if heading := _HEADING.match(line):
        return len(heading[1]) if heading[1] else BOLD_DEPTH
    indent = len(line) - len(line.lstrip())
    if _ITEM.match(line) or indent:
        return min(TEXT_DEPTH + 1 + indent, DEEPEST)
    is_a_title = _ENDS_IN_A_PLACE.search(text[-40:]) or not names.own_words(text)
    return PLACE_DEPTH if names.named_in(text) and is_a_title else TEXT_DEPTH


def _assign_files(remark: Remark, inherited: set[str]) -> None:
    """A remark that names no file is about that of its heading, or else about the one file named under it."""
    below = {file for child in remark.children for file in child.named} if remark.parent else set()
    is_placed = bool(LEADING_PLACE.match(remark.text))
    under_a_file = inherited if remark.parent and remark.parent.is_heading and remark.parent.named else set()
    own = remark.named if is_placed or not remark.named else remark.named | under_a_file
    remark.files = own or remark.placed or inherited or (below if len(below) == 1 else set())
    for child in remark.children:
        _assign_files(child, remark.files)
