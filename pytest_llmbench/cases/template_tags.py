"""Which braces in a text are tags, and which columns they name.

This comes before Jinja, to which a header such as `Total (EUR)` is no name, and `${#list}` a comment.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from pytest_llmbench.inputs.rows import column_name


class Kind(Enum):
    """How far a text has braces of its own."""

    PROSE = auto()
    """None: every tag is filled in, or refused."""
    PATTERN = auto()
    """A regex, or what a program reads or prints: `{{1, 2}}` is text, and `{{ name }}` a tag."""
    CODE = auto()
    """Only a tag that starts with a column is one."""
    EXAMPLE = auto()
    """As code, and no score rests on it."""


class Raw(str):
    """Text that its author marked as no template."""


@dataclass(frozen=True, slots=True)
class Column:
    """A tag that only names a column, or `steps` into one, and so needs no Jinja."""

    name: str
    steps: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class JinjaTag:
    """A tag for Jinja, as it was typed."""

    typed: str


Piece = str | Column | JinjaTag

_KEYWORDS = "if|elif|else|for|set|with|filter|raw|endif|endfor|endset|endwith|endfilter|endraw"
_OPENING = re.compile(
    r"(\\?)(?:(?P<value>\{\{(?!\{))"
    rf"|(?P<statement>\{{%(?=[-+]?\s*(?:{_KEYWORDS})\b|[-+]? +\w[^\n]{{0,2000}}?%\}}))"
    r"|(?P<comment>\{#(?=-?\s(?:(?!\{#).){0,2000}?(?<=\s)-?#\})))",
    re.DOTALL,
)
_WHOLE = {
    "value": re.compile(r"""\{\{(?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*|(?:(?!\{\{).){0,2000}?)\}\}""", re.DOTALL),
    "statement": re.compile(r"\{%.{0,2000}?%\}", re.DOTALL),
    "comment": re.compile(r"\{#.*?#\}", re.DOTALL),
}
_RAW = re.compile(r"\{%[-+]?\s*raw\s*[-+]?%\}")
_END_OF_RAW = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")
_NESTED_LISTS = re.compile(r"\{\{[^{}]*\}\s*,\s*\{")
_PATH = re.compile(r"([^\W\d](?:[\w -]{0,80}\w)?)((?:\.\w+)*)")
_OPERATOR = re.compile(r"(?:^| )(?:-|if|or|and|not|in|is) ")
_DECLARED = re.compile(r"\{%[-+]?\s*(?:for\s+([\w, ()]{1,200}?)\s+in\b|(?:set|with)\s+([\w, ]{1,200}))")
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(rf"\s+|{_STRING}|\d+\.\d+|(?:\w|[^\x00-\x7f\s])+|[=!<>]=|.", re.DOTALL)
_ENCLOSED = re.compile(rf"{_STRING}|\([^()]*\)|\[[^\[\]]*\]")
_IN_ROW = re.compile(r"""row(?:\[\s*(?:"([^"]*)"|'([^']*)')\s*\]|\.(\w+)\b(?!\())""")
_LITERAL = re.compile(r"[\d.]+|true|false|none", re.IGNORECASE)
_BEFORE_A_VALUE = frozenset("if elif else for set with and or not in".split())


def pieces(text: str, columns: Collection[str], kind: Kind) -> list[Piece]:
    """Raises ValueError for a tag that is not closed."""
    is_code = kind in (Kind.CODE, Kind.EXAMPLE)
    has_logic = "{%" in text and (not is_code or _has_logic_on_columns(text, columns))
    declared = declared_in(text) if has_logic else set()
    found: list[Piece] = []
    done = at = 0
    while opening := _OPENING.search(text, at):
        form, start, at = str(opening.lastgroup), opening.end(1), opening.end()
        whole = _WHOLE[form].match(text, start)
        typed = whole[0] if whole else ""
        if form == "value":
            is_tag = _is_tag(typed, columns, declared, kind) and not _NESTED_LISTS.match(text, start)
        else:
            is_tag = not is_code or has_logic or bool(columns and _RAW.match(typed))
        if opening[1]:
            # In a regex and in code, a backslash before a brace mostly belongs there.
            if is_tag or kind is Kind.PROSE or _PATH.fullmatch(typed[2:-2].strip(" ")):
                found += [text[done : start - 1], Raw(text[start:at])]
                done = at
        elif is_tag:
            if not whole:
                raise ValueError(f"{text[start : start + 40].splitlines()[0]!r} is not closed")
            found += [text[done:start], (form == "value" and _column(typed, columns, declared)) or JinjaTag(typed)]
            done = at = whole.end()
            if _RAW.match(typed):
                if not (end := _END_OF_RAW.search(text, at)):
                    raise ValueError("{% raw %} has no {% endraw %}")
                found += [Raw(text[at : end.start()]), JinjaTag(end[0])]
                done = at = end.end()
    return [piece for piece in (*found, text[done:]) if piece]


def escaped(text: str) -> str:
    """Prose that a template gives back as it is, whatever braces it holds."""
    return _OPENING.sub(lambda opening: f"\\{opening[0]}", text)


def declared_in(text: str) -> set[str]:
    """The names that a template gives to values of its own."""
    names = {name for found in _DECLARED.finditer(text) for name in re.findall(r"\w+", found[1] or found[2])}
    return names and names | {"loop"}


def _has_logic_on_columns(text: str, columns: Collection[str]) -> bool:
    statements = (_WHOLE["statement"].match(text, found.start()) for found in _OPENING.finditer(text))
    return any(name for whole in statements if whole for _, name in spans(whole[0], columns, ()))


def _is_tag(typed: str, columns: Collection[str], declared: Collection[str], kind: Kind) -> bool:
    if kind is Kind.PROSE:
        return True
    body, is_spaced = typed[2:-2].strip(), typed[2:3].isspace() or typed[2:4] == "- "
    if not body or not (is_spaced or body[0].isidentifier()):
        return False
    if (column := _column(typed, columns, declared)) and (column.name in columns or kind is Kind.PATTERN):
        return True
    parts = [(span, name) for span, name in spans(typed, columns, declared) if span.strip()][1:-1]
    if re.search(r"[,;:]|!(?!=)", _ENCLOSED.sub("", "".join("x" if name else span for span, name in parts))):
        return False
    if kind is Kind.PATTERN:
        return True
    starts_with_ours = bool(parts and (parts[0][1] or parts[0][0] in declared or (columns and _IN_ROW.match(body))))
    return starts_with_ours and (is_spaced or len(parts) == 1 or parts[1][0] in "|[.")


def _column(typed: str, columns: Collection[str], declared: Collection[str]) -> Column | None:
    body = typed[2:-2].strip()
    if path := _PATH.fullmatch(body):
        if path[1] in declared:
            return None
        if column_name(path[1]) in columns and column_name(body) not in columns:
            return Column(column_name(path[1]), tuple(path[2].split(".")[1:]))
    # Jinja would work out a misspelt header such as `2024-25`.
    if body and (column_name(body) in columns or re.fullmatch(r"\d[\w-]*", body)):
        return Column(column_name(body))
    is_unknown = path and not _OPERATOR.search(body) and path[1] != "row"
    return Column(column_name(path[1])) if path and is_unknown else None


def spans(typed: str, columns: Collection[str], declared: Collection[str]) -> Iterator[tuple[str, str | None]]:
    """A tag in parts, its braces among them, each with the column that it names if it does."""
    start, end = 2 + (typed[2] in "-+"), len(typed) - 2 - (typed[-3] in "-+")
    yield typed[:start], None
    body, at, last = typed[start:end], 0, ""
    wants_value = typed[1] == "{"
    while token := _TOKEN.match(body, at):
        span, name = token[0], None
        if not span.isspace():
            if wants_value and (header := _header_at(body, at, last, columns, declared)):
                span, name = header
            is_operator = span in _BEFORE_A_VALUE or span[-1] in "([{,:=<>+-*/%~"
            wants_value = not name and is_operator and last not in (".", "|", "is")
            last = "x" if name else span
        yield span, name
        at += len(span)
    yield typed[end:], None


def _header_at(
    body: str, at: int, last: str, columns: Collection[str], declared: Collection[str]
) -> tuple[str, str] | None:
    """The longest header that is spelled out here, as typed and as a column's name."""
    if (found := _IN_ROW.match(body, at)) and "row" not in declared:
        name = column_name(found[found.lastindex or 0])
        if name in columns or "row" not in columns:
            return found[0], name
    first = column_name(body[at : at + 3])[:1]
    longest = max((len(name) for name in columns if name[:1] == first), default=0)
    for end in range(min(len(body), at + 3 * longest), at, -1):
        span, rest = body[at:end], body[end : end + 20]
        if span[-1].isspace() or (rest and f"a{rest[0]}".isidentifier()) or column_name(span) not in columns:
            continue
        if span in declared or span in ("not", "-") or re.match(r"\(|\s*=(?!=)", rest):
            return None
        if _LITERAL.fullmatch(span) and last not in ("", "~", *_BEFORE_A_VALUE):
            if last in ("[", "(", ",", ":", "="):
                return None
            raise ValueError(f'{span} could be a column or a value; write row["{span}"], or ({span}) for the value')
        return span, column_name(span)
    return None
