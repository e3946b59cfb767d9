"""A cell of a data file as text, as a list or as a mapping."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pytest_llmbench.display import clip
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.json_rows import json_node
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.slips import is_in_typographic_quotes
from pytest_llmbench.inputs.yaml_file import parse_yaml

_ONLY_WORDS = re.compile(r"[\w .'-]+")
_SEPARATOR = re.compile(r"[;|\n]")
_LIKE_A_SEPARATOR = re.compile(r"(?:[;|\n，、；،]|(?<!\d),|,(?!\d))\s*\S")
_LIKE_CODE = re.compile(r"[(){}\[\]=<>/\\]")
_QUOTED_ITEMS = re.compile(r"""[\[({]\s*["'“‘][^,]*["'”’]\s*,\s*["'“‘][^:]*$""")
_LIKE_A_LIST = re.compile(r"""\[\s*(?:["'“‘„«]|\]$|[^\[\],]*,[^\[\]]*\]$)""")
_QUOTED_OR_BULLETED = re.compile(r"""[-*•] |["'“‘„«].*["'”’“»]$""")
_OPENS_WITH_A_QUOTE = re.compile(r"""[\[{]\s*["']""")


def as_text(cell: Node) -> str:
    return cell.value if isinstance(cell.value, str) else json.dumps(cell.data(), ensure_ascii=False)


def row_data(cells: Mapping[str, Node]) -> dict[str, Any]:
    """A spreadsheet's cells stay text."""
    return {name: cell.value if cell.is_cell else cell.data() for name, cell in cells.items() if name}


def unpacked(node: Node, only_quoted: bool = False) -> Node:
    """A spreadsheet's cell may hold a list or a mapping, as JSON or as Python prints it.

    Its items may also be bare, as in `[a, b]`, unless `only_quoted`: any text may be that.
    """
    text = node.value.strip() if node.is_cell and isinstance(node.value, str) else ""
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return node
    try:
        return json_node(text, node.file, node.line)
    except (ValueError, RecursionError):
        if only_quoted and not _OPENS_WITH_A_QUOTE.match(text):
            return node
        return parse_yaml(text, node.file, node.line, under="expected")


def listed(node: Node) -> list[Node]:
    """The items of a list. A cell may hold them as JSON, or as `a; b`, `a | b` or one a line."""
    node = unpacked(node)
    if node.is_cell:
        return [replace(node, value=part) for part in map(str.strip, _SEPARATOR.split(node.text())) if part]
    return node.items()


def phrases(node: Node, may_have_commas: bool = False) -> list[Node]:
    """As `listed`, where an item is text: so a cell in a list adds its own items, and `[name]` is one phrase."""
    if isinstance(node.value, str) and _ONLY_WORDS.fullmatch(node.value) and node.value != "null":
        return [node]
    found = []
    for item in node.items():
        if isinstance(item.value, list):
            found += item.value
        elif isinstance(item.value, dict) or not (item.is_cell or item.may_be_list or item is node):
            found.append(item)
        else:
            found += _phrases_in(item, may_have_commas) or [replace(item, value="")]
    return found


def _phrases_in(node: Node, may_have_commas: bool) -> list[Node]:
    text, is_data = node.text().strip(), node.is_cell or node.may_be_list
    if is_data and _LIKE_A_LIST.match(text):
        try:
            if isinstance((held := unpacked(replace(node, is_cell=True))).value, list):
                return held.items()
        except UserError:
            pass
        raise node.error(f'{clip(text, 60)!r} is not a valid list; write it as JSON, such as ["a", "b"]')
    parts = _SEPARATOR.split(text) if node.is_cell and text[:1] + text[-1:] != "{}" else [node.text()]
    if len(parts) == 1:
        if not may_have_commas and (is_data or not node.quoted):
            refuse_unclear_list(node)
        return [node]
    items = [part for part in map(str.strip, parts) if part]
    if items and all(map(_QUOTED_OR_BULLETED.match, items)):
        raise node.error(f"the quotes or bullets in {clip(text, 60)!r} would be part of each phrase; write a; b")
    return [replace(node, value=part) for part in items]


def refuse_unclear_list(node: Node) -> None:
    """Text that is read as one item, though it looks like several, or like one in quotes."""
    text = node.text().strip()
    is_several = _QUOTED_ITEMS.match(text) or (_LIKE_A_SEPARATOR.search(text) and not _LIKE_CODE.search(text))
    if is_several or is_in_typographic_quotes(text):
        raise node.error(f'{clip(text, 60)!r} can be read in two ways; write it as a list: ["a", "b"], or ["a, b"]')
