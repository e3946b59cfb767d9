"""Where each value of a YAML text stands in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

_DASH = re.compile(r"^ *(-)(?=\s)", re.MULTILINE)


@dataclass
class Span:
    """The value is from `start` to `end`. Its key or dash is at `lead`, and `after_lead` is past the colon or dash."""

    start: int
    end: int
    is_block: bool = False
    children: dict[str | int, Span] = field(default_factory=dict)
    lead: int = 0
    after_lead: int = 0
    in_brackets: bool = False


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def line_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)


def column(text: str, at: int) -> int:
    return at - line_start(text, at)


def past_comments(text: str, at: int, least_column: int) -> int:
    """The end of this line, or of the comments straight under it that are indented so far."""
    comments = re.compile(rf"(?:\n {{{least_column},}}#.*)*").match(text, line_end(text, at))
    assert comments
    return comments.end()


def entry_end(text: str, span: Span) -> int:
    """With the comment on its last line, and those that are indented as part of a list or a mapping."""
    if span.in_brackets:
        return span.end
    return past_comments(text, span.end, column(text, span.lead) + 1) if span.is_block else line_end(text, span.end)


def spans(text: str) -> Span:
    """The text must be valid."""
    events: Iterator[Any] = yaml.parse(text, Loader=yaml.CSafeLoader)
    roots = [_span(text, next(events), events) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    return next((root for root in roots if root.end > root.start), Span(len(text), len(text)))


def _span(text: str, event: Any, events: Iterator[Any]) -> Span:
    start, end = event.start_mark.index, event.end_mark.index
    if not isinstance(event, yaml.CollectionStartEvent):
        if getattr(event, "style", None) in ("|", ">"):  # the parser counts in the blank lines that follow
            end = line_end(text, start + len(text[start:end].rstrip(" \n")))
        return Span(start, end)
    span = Span(start, line_start(text, start), is_block=not event.flow_style)
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        if isinstance(event, yaml.MappingStartEvent):
            key = _span(text, inner, events)
            child = span.children[getattr(inner, "value", "*")] = _span(text, next(events), events)
            child.lead, child.after_lead = key.start, text.find(":", key.end, child.start) + 1 or key.end
        else:
            child = span.children[len(span.children)] = _span(text, inner, events)
            dash = _DASH.search(text, span.end, child.start + 1) if span.is_block else None
            child.lead, child.after_lead = dash.span(1) if dash else (child.start, child.start)
        child.in_brackets, span.end = not span.is_block, child.end
    if (closing := _span(text, inner, events)).end > closing.start:  # a bracket
        span.end = closing.end
    return span
