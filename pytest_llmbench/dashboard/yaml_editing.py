"""Changing a user's YAML file, and no more of its text than that of the value which is edited.

What YAML makes of a text depends on the lines around it. So each change is tried in several spellings, the neatest
first, and one is kept only if the whole file then reads as it did before, but for that value.
"""

import codecs
import contextlib
import difflib
import functools
import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from pytest_llmbench.dashboard.yaml_spans import Span, column, entry_end, line_end, line_start, past_comments, spans
from pytest_llmbench.dashboard.yaml_text import beside_and_below, dedented, in_line, in_lines, indented, meaning, quoted
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import decoded, read_bytes, shown, with_plain_line_ends
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import MAX_FILE_MB, parse_yaml

Place = tuple[str | int, ...]
"""A path of keys and indexes."""
_Splice = tuple[int, int, str]

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENT = re.compile(r"[ \t]+#.*")
_COMMA = re.compile(r"\s*, *")
# The editor asks for the same file at each key that is typed.
_parsed = functools.lru_cache(maxsize=2)(parse_yaml)
_spans = functools.lru_cache(maxsize=2)(spans)


def revised(original: str, typed: str, as_shown: Callable[[str], str], as_written: Callable[[str], str]) -> str:
    """The `typed` text, in which each line that is still as it was shown has its `original` spelling."""
    lines, new = _LINE.findall(original), _LINE.findall(typed)
    old = [as_shown(line) for line in lines]
    # Only the middle is searched, since that takes more than linear time.
    head = _in_common(old, new)
    tail = _in_common(old[head:][::-1], new[head:][::-1])
    middle = difflib.SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    kept = [(head + a, head + b, size) for a, b, size in middle.get_matching_blocks()]
    written = [as_written(line) for line in new]
    for a, b, size in [(0, 0, head), *kept, (len(old) - tail, len(new) - tail, tail)]:
        written[b : b + size] = lines[a : a + size]
    return "".join(written)


def _in_common(old: Sequence[str], new: Sequence[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def revision(text: str) -> str:
    """By which a form notices that its file was edited by hand."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Document:
    """`text` has plain line ends, and no byte order mark; `save` restores them. An entry is a key with its value."""

    def __init__(self, path: Path, root: Path) -> None:
        if not path.resolve().is_relative_to(root.resolve()):
            raise UserError(f"{shown(path)} is outside the project, so it is not edited here")
        self.path, self._original = path, _content(path)
        self.text = decoded(self._original, shown(path))

    def node(self, place: Place = ()) -> Node:
        node: Any = _parsed(self.text, shown(self.path))
        for step in place:
            node = node.value[step]
        return node  # type: ignore[no-any-return]

    def _span(self, place: Place) -> Span | None:
        """None for what is not written there, but comes from an alias or is missing."""
        self.node()
        span: Span | None = _spans(self.text)
        for step in place:
            span = span and span.children.get(step)
        return span

    def entry(self, place: Place) -> str:
        """As it stands in the file, unless it cannot be read apart from the rest."""
        alone = Node({str(place[-1]): self.node(place)}, "", 0)
        if span := self._span(place):
            text = dedented(self.text[span.lead : entry_end(self.text, span)] + "\n", column(self.text, span.lead))
            with contextlib.suppress(UserError):
                if meaning(parse_yaml(text, "")) == meaning(alone):
                    return text
        return in_lines(alone)

    def set(self, place: Place, value: Node, entry: str = "") -> None:
        """`entry` is how the user typed it, with any comments."""
        parent, span = place[:-1], self._span(place)
        if parent and self.node(parent).is_blank:
            self.set(parent, Node({str(place[-1]): value}, "", 0))
        elif span and span.is_block and not entry and value.value and type(value.value) is list and 0 in span.children:
            self._set_items(place, value.value)
        else:
            spellings = self._replacing(span, value, entry) if span else self._adding(place, value, entry)
            self._change(place, spellings, lambda held: held.__setitem__(place[-1], meaning(value)))

    def _set_items(self, place: Place, items: list[Node]) -> None:
        """Those that stay keep their lines."""
        old, new = ([repr(meaning(item)) for item in each] for each in (self.node(place).items(), items))
        for kind, start, end, first, last in reversed(difflib.SequenceMatcher(None, old, new).get_opcodes()):
            if kind != "equal":
                for item in reversed(items[first:last]):
                    self.insert(place, end, item)
                for _ in range(start, end):
                    self.remove((*place, start))

    def insert(self, place: Place, index: int, item: Node) -> None:
        """Into a list."""
        at = (*place, index)
        self._change(at, self._adding(at, item, ""), lambda held: held.insert(index, meaning(item)))

    def remove(self, place: Place) -> None:
        span = self._span(place)
        self._change(place, self._removing(span) if span else (), lambda held: held.pop(place[-1]))

    def _change(self, place: Place, spellings: Iterable[_Splice], change: Callable[[Any], object]) -> None:
        held = wanted = meaning(self.node()) or {}
        for step in place[:-1]:
            held = held[step]
        change(held)
        for start, end, text in spellings:
            changed = self.text[:start] + text + self.text[end:]
            with contextlib.suppress(UserError):
                if meaning(_parsed(changed, shown(self.path))) == wanted:
                    self.text = changed
                    return
        raise self.node(place[:-1]).error(
            "this change would alter more than was edited, as where a part shares an anchor with others; "
            "make it in the file"
        )

    def _replacing(self, span: Span, value: Node, entry: str) -> Iterator[_Splice]:
        text, margin = self.text, column(self.text, span.lead)
        if entry:
            end = entry_end(text, span)
            old = " " * margin + text[span.lead : end] + "\n"
            new = revised(old, entry, lambda line: dedented(line, margin), lambda line: indented(line, margin))
            yield from _closed(span.lead, end, new.lstrip(" ").removesuffix("\n"), margin, span.in_brackets)
        if span.in_brackets:
            yield span.start, span.end, " " * (span.start == span.end) + in_line(value)
            return
        lead, end = text[span.lead : span.after_lead], line_end(text, span.end)
        gap = " " if span.is_block else text[span.after_lead : span.start] or " "
        is_literal = not span.is_block and text.startswith(("|", ">"), span.start)
        after = span.after_lead if span.is_block else span.start if is_literal else span.end
        comment = found[0] if (found := _COMMENT.search(text, after, line_end(text, after))) else ""
        below = re.search(r"\n( +)\S", text[span.start : end]) if is_literal else None
        for beside, lines in _spellings(value, max(len(below[1]) - margin, 1) if below else 2):
            if lead == "-" and not beside:  # an item's first key goes beside its dash
                beside, _, lines = lines.lstrip(" ").partition("\n")
            new = f"{lead}{beside and gap}{beside}{comment}\n{indented(lines, margin)}"
            yield from _closed(span.lead, end, new.removesuffix("\n"), margin)

    def _adding(self, place: Place, value: Node, entry: str) -> Iterator[_Splice]:
        text, step = self.text, place[-1]
        if (parent := self._span(place[:-1])) is None:
            return
        others = list(parent.children.values())
        before = others[:step] if isinstance(step, int) else others
        if parent.end > parent.start and not parent.is_block:
            new = in_line(Node([value] if isinstance(step, int) else {step: value}, "", 0))[1:-1]
            at = before[-1].end if before else parent.end - 1
            yield at, at, ", " * bool(before) + new
            return
        margin = column(text, others[0].lead) if others else 0
        alone = Node([value] if isinstance(step, int) else {step: value}, "", 0)
        lead = "-" if isinstance(step, int) else f"{in_line(Node(step, '', 0))}:"
        on_one_line = (f"{lead} {beside}\n" for beside, lines in _spellings(value) if not lines)
        for new in (indented(each, margin) for each in chain(filter(None, [entry, in_lines(alone)]), on_one_line)):
            if before:
                at = past_comments(text, before[-1].end, margin + isinstance(step, int))
                yield from _closed(at, at, "\n" + new.removesuffix("\n"), margin)
            if not others:
                yield len(text), len(text), "\n" * bool(text.rpartition("\n")[2]) + new
            elif isinstance(step, str) or not before:  # above the last key, if nothing may follow its value
                at = line_start(text, others[-1 if before else 0].lead)
                yield at, at, new

    def _removing(self, span: Span) -> Iterator[_Splice]:
        text = self.text
        if span.in_brackets:
            if comma := _COMMA.match(text, span.end):
                yield span.lead, comma.end(), ""
            if (before := text[: span.lead].rstrip()).endswith(","):
                yield len(before) - 1, span.end, ""
            yield span.lead, span.end, ""
            return
        start, end = line_start(text, span.lead), line_end(text, span.end)
        if dash := text[start : span.lead].rstrip():
            yield start, end, dash
        else:
            yield start, end + 1, ""
            yield span.lead, end, "#"

    def save(self) -> None:
        """All or nothing."""
        if _content(self.path) != self._original:
            raise UserError(f"{shown(self.path)} was changed while this was being saved; try again")
        original = self._original.decode("utf-8-sig")
        ending = Counter(re.findall(r"\r\n|\r|\n", original) or ["\n"]).most_common(1)[0][0]
        text = revised(original, self.text, with_plain_line_ends, lambda line: line.replace("\n", ending))
        if text == original:
            return
        target = self.path.resolve()
        with NamedTemporaryFile(dir=target.parent, delete=False) as file:
            file.write(codecs.BOM_UTF8 * self._original.startswith(codecs.BOM_UTF8) + text.encode())
        os.chmod(file.name, target.stat().st_mode if target.exists() else 0o644)
        os.replace(file.name, target)


def _content(path: Path) -> bytes:
    return read_bytes(path, MAX_FILE_MB) if path.exists() else b""


def _spellings(value: Node, indent: int = 2) -> Iterator[tuple[str, str]]:
    yield beside_and_below(value, indent)
    yield quoted(text) if isinstance(text := meaning(value), str) else in_line(value), ""


def _closed(start: int, end: int, text: str, margin: int, in_brackets: bool = False) -> Iterator[_Splice]:
    """A block of text would take in the comments or blank lines below it, unless a comment at the margin ends it."""
    yield start, end, text
    if not in_brackets:
        yield start, end, f"{text}\n{' ' * margin}#"
