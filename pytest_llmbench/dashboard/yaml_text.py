"""Values as YAML text, for a person to read and edit."""

import re
from typing import Any

from pytest_llmbench.inputs.nodes import Node

# No comma, since a phrase that has one and no quotes is refused as an unclear list.
_PLAIN = re.compile(r"(?=.*[^\W\d])\w[\w ./()'?!%+-]*(?<! )")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_LONGEST_SHORT_LIST = 80


def meaning(node: Node) -> Any:
    """Equal for two nodes that every field reads alike. What is not text stays as typed, in a tuple."""
    if isinstance(node.value, dict):
        return {key: meaning(item) for key, item in node.value.items()}
    if isinstance(node.value, list):
        return [meaning(item) for item in node.value]
    return None if node.is_blank else node.value if isinstance(node.data(), str) else (node.value,)


def quoted(text: str) -> str:
    def escaped(char: str) -> str:
        code = ord(char)
        return char if char.isprintable() else f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"

    return '"' + "".join(_ESCAPES.get(char) or escaped(char) for char in text) + '"'


def _scalar(text: str, in_brackets: bool) -> str:
    is_plain = _PLAIN.fullmatch(text) and not (in_brackets and "?" in text)
    return text if is_plain and Node(text, "", 0).data() == text else quoted(text)


def in_line(node: Node, in_brackets: bool = True) -> str:
    if isinstance(node.value, dict):
        return "{" + ", ".join(f"{_scalar(key, True)}: {in_line(item)}" for key, item in node.value.items()) + "}"
    if isinstance(node.value, list):
        return f"[{', '.join(map(in_line, node.value))}]"
    return _scalar(node.value, in_brackets) if isinstance(meaning(node), str) else node.value or "null"


def indented(text: str, columns: int) -> str:
    return re.sub(r"(?m)^(?=.)", " " * columns, text)


def dedented(text: str, columns: int) -> str:
    return re.sub(rf"(?m)^ {{0,{columns}}}", "", text)


def beside_and_below(node: Node, indent: int = 2) -> tuple[str, str]:
    """What of a value stands on its key's line, and the lines under that."""
    value = node.value
    if isinstance(value, str):
        if "\n" in value and value[0] not in " \t\n" and re.sub("[\n\t]", "", value).isprintable():
            ending = "+" if value.endswith("\n\n") else "" if value.endswith("\n") else "-"
            return f"|{ending}", indented(value.removesuffix("\n") + "\n", indent)
        return in_line(node, in_brackets=False), ""
    is_flat = isinstance(value, list) and all(isinstance(item.value, str) and "\n" not in item.value for item in value)
    if not value or (is_flat and len(in_line(node)) <= _LONGEST_SHORT_LIST):
        return in_line(node), ""
    return "", indented(in_lines(node), indent)


def in_lines(node: Node) -> str:
    """A key or an item on each line."""
    if isinstance(node.value, dict):
        parts = ((_scalar(key, False), *beside_and_below(item)) for key, item in node.value.items())
        return "".join(f"{key}:{beside and ' '}{beside}\n{below}" for key, beside, below in parts)
    items = map(beside_and_below, node.items())
    return "".join(f"- {beside}\n{below}" if beside else f"-{below[1:]}" for beside, below in items)
