"""YAML to nodes.

Nodes are built from the parser's events, because PyYAML's own loader retypes what the user wrote
(`no`, `010`, `1.10`), lets a repeated key win, and expands aliases and nesting without limit.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from pytest_llmbench.errors import Problems, UserError
from pytest_llmbench.inputs.files import read_text, shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.slips import Position, slips

MAX_FILE_MB = 20
MAX_DEPTH = 64
MAX_EXPANDED_SIZE = 100_000_000
_NODE_SIZE = 40

_CONTROLS = {"a": "\a", "b": "\b", "v": "\v", "f": "\f"}
# One that is given by its number, as in \u000c, is meant.
_ESCAPED_CONTROL = re.compile(r"\\(?<!\\\\)(?:\\\\)*([abvf])")
_NO_BREAK_SPACE = re.compile(r"^ *(?:- *)?(?:\w+:)?\xa0", re.MULTILINE)
_HINTS = {
    "unknown escape": "in double quotes a backslash starts an escape; use single quotes",
    "mapping values are not allowed": "put quotes around text that holds ': ', and check the indentation",
    "cannot start any token": "indent with spaces, not tabs, and quote text that starts with @, ` or %",
    "tab character": "indent with spaces, not tabs",
    "did not find expected": "check the indentation, brackets and quotes, and put quotes around text that holds a #",
}


def read_yaml(path: Path) -> Node:
    return parse_yaml(read_text(path, MAX_FILE_MB), shown(path))


def parse_yaml(text: str, file: str, first_line: int = 1, under: str = "") -> Node:
    """A part of a file starts at its `first_line`, and may be the value of a key that it stands `under`."""
    # In a key's indentation or after its colon it is invisible, and either breaks the file or changes its meaning.
    if "\xa0" in text and (pasted := _NO_BREAK_SPACE.search(text)) and not _is_in_text(pasted.end() - 1, text):
        line = text.count("\n", 0, pasted.end()) + first_line
        raise UserError(f"{file}:{line}: a non-breaking space stands where YAML needs a plain one; retype the spaces")
    try:
        return _Builder(text, file, first_line).document(Position((under,)))
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in str(error.problem)), "")
        raise UserError(f"{file}:{line}: not valid YAML: {error.problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + first_line
        raise UserError(f"{file}:{line}: not valid YAML: {error.reason}") from None


def _is_in_text(position: int, text: str) -> bool:
    """Whether the character is inside a quoted or block value."""
    with contextlib.suppress(yaml.YAMLError):
        for token in yaml.scan(text, Loader=yaml.CSafeLoader):
            if token.start_mark and token.end_mark and token.end_mark.index > position:
                return token.start_mark.index <= position and bool(getattr(token, "style", None))
    return False


def _control_by_mistake(scalar: Any, text: str) -> str | None:
    found = _ESCAPED_CONTROL.search(text, scalar.start_mark.index, scalar.end_mark.index)
    return _CONTROLS[found[1]] if found else None


class _Builder:
    def __init__(self, text: str, file: str, first_line: int) -> None:
        self._text = text.removeprefix("\ufeff")
        self._events: Iterator[Any] = yaml.parse(self._text, Loader=yaml.CSafeLoader)
        self._file, self._first_line = file, first_line
        self._slips = Problems()
        self._unused_anchors: dict[str, Node] = {}
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._size = 0
        self._deepest = 0

    def document(self, position: Position) -> Node:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        roots = [self._node(next(self._events), 0, position) for _ in starts]
        for name, node in self._unused_anchors.items():
            self._slips.add(node.error(f"YAML drops &{name} as an anchor, which nothing uses; put the text in quotes"))
        self._slips.raise_any()
        roots = [root for root in roots if not root.is_blank]
        if len(roots) > 1:
            raise roots[1].error("a second document starts here; a file holds one, so remove the '---'")
        return roots[0] if roots else Node("", self._file, 1)

    def _node(self, event: Any, depth: int, position: Position) -> Node:
        here = Node("", self._file, event.start_mark.line + self._first_line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise here.error(f"the alias *{event.anchor} has no anchor before it; quote it if it is text")
            node, size, height = self._anchors[str(event.anchor)]
            self._unused_anchors.pop(str(event.anchor), None)
            self._grow(here, size, depth + height)
            return node
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:str"):
            raise here.error(f"tags such as {event.tag} are not supported; quote it if it is text")
        size_before, deepest_before, self._deepest = self._size, self._deepest, 0
        self._grow(here, _NODE_SIZE + len(getattr(event, "value", "")), depth)
        if isinstance(event, yaml.ScalarEvent):
            if event.style == '"' and (control := _control_by_mistake(event, self._text)):
                raise here.error(
                    f"in double quotes a backslash made the control character {control!r}; use single quotes"
                )
            node = Node(event.value, self._file, here.line, quoted=bool(event.style or event.tag))
            for slip in slips(event, self._text, position):
                self._slips.add(here.error(slip))
            if event.anchor and not node.quoted and position.is_text:
                self._unused_anchors[event.anchor] = here
        elif isinstance(event, yaml.SequenceStartEvent):
            inside = Position(position.keys, bool(event.flow_style))
            node = Node([self._node(item, depth + 1, inside) for item in self._children()], self._file, here.line)
        else:
            node = Node(self._mapping(depth, Position(position.keys, bool(event.flow_style))), self._file, here.line)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _grow(self, here: Node, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise here.error(f"nested more than {MAX_DEPTH} levels deep")
        if self._size > MAX_EXPANDED_SIZE:
            raise here.error(f"with its aliases expanded the file is over {MAX_EXPANDED_SIZE // 10**6} MB")

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int, inside: Position) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for event in self._children():
            key = self._node(event, depth + 1, inside)
            if not isinstance(key.value, str):
                raise key.error('a value that starts with {{ needs quotes: "{{ name }}"')
            position = Position((*inside.keys, key.value), inside.in_brackets, event)
            value = self._node(next(self._events), depth + 1, position)
            if key.value == "<<" and not key.quoted:
                for source in value.items():
                    merged = source.mapping() | merged
            elif key.value in own:
                raise key.error(f"the key {key.value!r} is repeated (first at line {own[key.value].line})")
            else:
                # Mistakes in a value are reported at its key, which is where people look.
                own[key.value] = value if value.line == key.line else replace(value, line=key.line)
        return merged | own
