"""Between a case in its file and the boxes of its form. All that has no box of its own is in `more`."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pytest_llmbench.dashboard.yaml_editing import Document, Place, revised
from pytest_llmbench.dashboard.yaml_spans import entry_end, spans
from pytest_llmbench.dashboard.yaml_text import dedented, in_lines, indented, meaning
from pytest_llmbench.errors import Problems
from pytest_llmbench.inputs.files import with_plain_line_ends
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import parse_yaml

TEXT_BOXES = ("id", "title", "description", "type", "input", "context", "prompt", "system", "rubric", "image", "data")
YAML_BOXES = ("expected", "check")
WHOLE = "case"
"""In the place of a box's name, in a message about the whole."""
_MISSING = re.compile(rf"{WHOLE}: missing key '(\w+)'.*")


@dataclass(frozen=True)
class Field:
    """The `file` of its node is its box, so a mistake is reported there. `typed` is its YAML, if it was given so."""

    node: Node
    typed: str = ""


def boxes(document: Document, place: Place) -> dict[str, str]:
    found = {"more": ""}
    for key, node in document.node(place).mapping().items():
        if key in TEXT_BOXES and isinstance(node.value, str):
            found[key] = "" if node.is_blank else node.value
        elif key in YAML_BOXES and not isinstance(node.value, str):
            found[key] = _shown(document.entry((*place, key)), node, is_list=key == "check")
        else:
            found["more"] += document.entry((*place, key))
    return found


def _shown(entry: str, node: Node, is_list: bool) -> str:
    """What is on one line is spread out, so that a line can be added to it."""
    first, _, below = entry.partition("\n")
    if not below:
        return in_lines(replace(node, value=node.items()) if is_list else node)
    beside = first.partition(":")[2].strip()
    return f"{beside}\n{below}" if beside.startswith(("[", "{")) else dedented(below, _margin(below))


def _margin(lines: str) -> int:
    return len(found[1]) if (found := re.search(r"(?m)^( *)[^\s#]", lines)) else 2


def fields_of(given: Mapping[str, Any], besides: Mapping[str, Field] | None = None) -> dict[str, Field]:
    """From a form or a program. `expected`, `check` and `more` may be given as YAML text."""
    problems, fields = Problems(), dict(besides or {})
    for box, value in sorted(given.items(), key=lambda pair: pair[0] == "more"):
        with problems.gather():
            for key, field in _more(value or "") if box == "more" else _own(box, value):
                if fields.setdefault(key, field) is not field:
                    raise field.node.error(f"the key {key!r} is repeated; it has a field of its own")
    problems.raise_any()
    return fields


def _own(key: str, value: Any) -> Iterator[tuple[str, Field]]:
    if key in YAML_BOXES and isinstance(value, str):
        if not (node := parse_yaml(typed := _tidy(value), key, under=key)).is_blank:
            yield key, Field(node, typed)
    elif value is not None and (not isinstance(value, str) or value.strip()):
        yield key, Field(Node.of(value, key))


def _tidy(typed: str) -> str:
    typed = with_plain_line_ends(typed).removesuffix("\n") + "\n"
    return textwrap.dedent(typed) if typed.startswith(" ") else typed


def _more(given: Any) -> Iterator[tuple[str, Field]]:
    typed = _tidy(given) if isinstance(given, str) else ""
    nodes = (parse_yaml(typed, "more") if typed else Node.of(given, "more")).mapping()
    whole, start = spans(typed), 0
    entries: dict[str | int, str] = {}
    for number, (key, span) in enumerate(whole.children.items() if whole.is_block else (), start=1):
        end = len(typed) if number == len(whole.children) else entry_end(typed, span) + 1
        entries[key], start = typed[start:end].strip("\n") + "\n", end
    return ((key, Field(node, entries.get(key, ""))) for key, node in nodes.items())


def changes(old: Mapping[str, Field], new: Mapping[str, Field]) -> dict[str, Field | None]:
    """None for a key that has gone. Those come last, so that the case is never empty."""

    def is_same(before: Field, after: Field) -> bool:
        is_typed_alike = not after.typed or after.typed.rstrip() == before.typed.rstrip()
        return is_typed_alike and repr(meaning(before.node)) == repr(meaning(after.node))

    changed = {key: field for key, field in new.items() if key not in old or not is_same(old[key], field)}
    return {**changed, **dict.fromkeys(key for key in old if key not in new)}


def write(document: Document, place: Place, changed: Mapping[str, Field | None]) -> None:
    for key, field in changed.items():
        if field is None:
            document.remove((*place, key))
        elif field.typed and field.node.file == key:
            old = document.entry((*place, key)) if key in document.node(place).mapping() else f"{key}:\n"
            document.set((*place, key), field.node, _entry(old, field.typed.rstrip("\n") + "\n"))
        else:
            document.set((*place, key), field.node, field.typed)


def _entry(old: str, typed: str) -> str:
    """A box's text under its key, laid out as the `old` entry is."""
    first, _, below = old.partition("\n")
    key, _, beside = first.partition(":")
    if below and beside.lstrip().startswith(("[", "{")):
        return f"{key}: {typed}" if typed.startswith(("[", "{")) else f"{key}:\n{indented(typed, 2)}"
    if not below:
        first = f"{key}:{old[spans(old).end : -1]}"
    margin = _margin(below) or 2 * (typed.lstrip()[0] not in "-#")
    return f"{first}\n{revised(below, typed, lambda line: dedented(line, margin), lambda line: indented(line, margin))}"


def at_its_box(message: str) -> str:
    """The file's reader reports a missing key at the case."""
    return f"{missing[1]}: fill this in" if (missing := _MISSING.fullmatch(message)) else message
