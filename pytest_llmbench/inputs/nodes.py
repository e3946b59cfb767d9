"""A value from a user's file. It stays as typed until the field that reads it converts it."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from pytest_llmbench.display import clip
from pytest_llmbench.errors import UserError, suggest
from pytest_llmbench.records.record import record

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_JSON_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,400})(\.[0-9]{1,400})?([eE][-+]?[0-9]{1,3})?")
_THREE_DIGIT_GROUP = re.compile(r"\D{0,3}[1-9]\d{0,2}[.,]\d{3}\D{0,3}")
_DURATION = re.compile(r"(\d+(?:\.\d+)?) *(ms|s|m|min|h|)")
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "min": 60, "h": 3600}


@record
class Node:
    """`is_cell` marks a spreadsheet's cell, which has no type. `decimal_comma`: its column may use one.

    `may_be_list` marks other text from a row, in which its author may have meant several items.
    """

    value: str | list[Node] | dict[str, Node]
    file: str
    line: int
    quoted: bool = False
    is_cell: bool = False
    decimal_comma: bool = False
    may_be_list: bool = False

    @classmethod
    def of(cls, data: Any, file: str, line: int = 0) -> Node:
        """From Python's own values, so that the same code reads them."""
        if isinstance(data, Mapping):
            return cls({str(key): cls.of(item, file, line) for key, item in data.items()}, file, line)
        if isinstance(data, list | tuple):
            return cls([cls.of(item, file, line) for item in data], file, line)
        if isinstance(data, bool | None):
            return cls(json.dumps(data), file, line)
        return cls(str(data), file, line, quoted=not isinstance(data, int | float | Decimal))

    def error(self, message: str) -> UserError:
        return UserError(f"{self.file}:{self.line}: {message}" if self.line else f"{self.file}: {message}")

    @contextmanager
    def blamed(self, prefix: str = "") -> Iterator[None]:
        """Report a constructor's complaint at this place in the file."""
        try:
            yield
        except ValueError as error:
            raise self.error(f"{prefix}{error}") from None

    @property
    def is_blank(self) -> bool:
        return not self.quoted and self.value in ("", "~", "null")

    def _expected(self, kind: str) -> UserError:
        if isinstance(self.value, str):
            found = repr(clip(self.value, 60)) if self.value else "an empty cell" if self.is_cell else "nothing"
            return self.error(f"expected {kind}, found {found}")
        found = "a list" if isinstance(self.value, list) else "a mapping"
        hint = "; put quotes around text that holds ': ' or starts with '{' or '['" if kind == "text" else ""
        return self.error(f"expected {kind}, found {found}{hint}")

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self._expected("text")
        return self.value

    def name(self) -> str:
        """Text that may not be empty, without its outer space."""
        if not (text := self.text().strip()):
            raise self._expected("a value")
        return text

    def one_of(self, choices: Collection[str], kind: str) -> str:
        if self.name().lower() not in choices:
            raise self.error(f"unknown {kind} {clip(self.name(), 60)!r}{suggest(self.name(), choices)}")
        return self.name().lower()

    def number(self, low: float = 0, high: float = math.inf) -> float:
        try:
            number = float(self.value) if isinstance(self.value, str) else math.nan
        except ValueError:
            number = math.nan
        if not (math.isfinite(number) and low <= number <= high):
            bounds = f"of {low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
            raise self._expected(f"a number {bounds}")
        return number

    def refuse_ambiguous_number(self) -> None:
        if self.decimal_comma and _THREE_DIGIT_GROUP.fullmatch(text := self.text().strip()):
            raise self.error(
                f"{text!r} is ambiguous in a file with decimal commas; write it without a thousands separator"
            )

    def integer(self, low: int = 1) -> int:
        text = self.value.strip() if isinstance(self.value, str) else ""
        if not re.fullmatch(r"\d[\d_]{0,17}(?<!_)", text) or int(text.replace("_", "")) < low:
            raise self._expected(f"a whole number of {low} or more")
        return int(text.replace("_", ""))

    def boolean(self) -> bool:
        if not isinstance(self.value, str) or self.value.strip().lower() not in _BOOLEANS:
            raise self._expected("true or false")
        return _BOOLEANS[self.value.strip().lower()]

    def seconds(self) -> float:
        found = _DURATION.fullmatch(self.value.strip()) if isinstance(self.value, str) else None
        if not found or not float(found[1]):
            raise self._expected("a duration such as 90s or 5m")
        return float(found[1]) * _SECONDS[found[2]]

    def items(self) -> list[Node]:
        """The list's items. A lone value counts as a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.is_blank else [self]

    def texts(self) -> list[str]:
        return [item.text() for item in self.items()]

    def mapping(self) -> dict[str, Node]:
        if self.is_blank:
            return {}
        if not isinstance(self.value, dict):
            raise self._expected("a mapping ('key: value')")
        return self.value

    def fields(self, allowed: Collection[str], required: Collection[str] = ()) -> dict[str, Node]:
        fields = self.mapping()
        if unknown := [key for key in fields if key not in allowed]:
            errors = [fields[key].error(f"unknown key {key!r}{suggest(key, allowed)}") for key in unknown]
            raise UserError(*map(str, errors))
        if missing := [key for key in required if key not in fields]:
            raise self.error(f"missing key {' and '.join(map(repr, missing))}")
        return fields

    def data(self, exact: bool = False) -> Any:
        """Plain data. Only what JSON itself reads as a number, boolean or null stops being text."""
        if isinstance(self.value, list):
            return [item.data(exact) for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.data(exact) for key, item in self.value.items()}
        if self.quoted:
            return self.value
        if found := _JSON_NUMBER.fullmatch(self.value):
            if not (found[1] or found[2]):
                return int(self.value)
            return Decimal(self.value) if exact else float(self.value)
        return _JSON_WORDS.get(self.value.lower(), self.value)
