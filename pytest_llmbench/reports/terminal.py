"""The report for a terminal. Columns that do not fit its width continue in a further panel."""

import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from tabulate import tabulate
from wcwidth import wcswidth

from pytest_llmbench.display import printable
from pytest_llmbench.reports import prose, skills, tables
from pytest_llmbench.reports.breakdowns import breakdowns
from pytest_llmbench.reports.remarks import remarks, stops
from pytest_llmbench.reports.report import Report
from pytest_llmbench.reports.tables import Table

_MOST_CASES = 500
_LONGEST_LABEL = 34
_NARROWEST_COLUMN = 15
_GAP = "  "


def render(report: Report, width: int, every_case: bool = False) -> Iterator[str]:
    summary = report.summary
    shown = (
        _skill_tables(report)
        if summary.is_skill_run
        else [
            tables.per_test(summary, None if every_case else _MOST_CASES),
            *tables.rollups(summary),
            *breakdowns(report.run, summary),
            tables.per_model(summary),
            *tables.fitness(summary),
            *tables.sweep(summary),
            tables.repeats(summary),
            tables.decision(summary),
        ]
    )
    yield from paragraphs(width, prose.standing(report.run, summary))
    for table in filter(None, shown if summary.results else []):
        yield from ["", *table_lines(table, width)]
    yield from paragraphs(width, [] if summary.is_skill_run else prose.flaky(summary))
    yield from paragraphs(width, prose.review(summary))
    yield from paragraphs(width, prose.comparisons(report.run, summary))
    yield from paragraphs(width, [*prose.best_prompts(report.run, summary), *prose.recommendation(summary)])
    yield from paragraphs(width, prose.weak_spots(summary))
    yield from paragraphs(width, prose.drift(summary.drift, summary.margin))
    yield from paragraphs(width, [*remarks(report.run, summary), *stops(summary)], wrap=False)
    yield from paragraphs(width, prose.reuse(report.run))
    yield from paragraphs(width, prose.gate(summary))


def _skill_tables(report: Report) -> Sequence[Table | None]:
    return [skills.versions(report.run)] + [
        replace(table, note=_one_line(table.note))
        for harness, scenarios in skills.by_harness(report.summary).items()
        for name, results in scenarios.items()
        for table in skills.scenario_tables(f"{name}, on {harness}", results)
    ]


def paragraphs(width: int, sentences: Iterable[str], wrap: bool = True) -> Iterator[str]:
    """Messages that hold a URL or a service's own words stay unwrapped, so that they can be searched for."""
    for index, sentence in enumerate(map(_one_line, sentences)):
        yield from [""] * (index == 0)
        wrapper = textwrap.TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)
        yield from wrapper.wrap(sentence) if wrap else [sentence]


def table_lines(table: Table, width: int) -> Iterator[str]:
    if table.note and not table.rows:
        yield from textwrap.wrap(table.note, width)
        return
    headers, *rows = ([_one_line(cell) for cell in row] for row in [table.headers, *table.rows])
    indent = _GAP if any(len(row) == 1 for row in rows) else ""
    rows = [row if len(row) == 1 else [indent + row[0], *row[1:]] for row in rows]
    label, *columns = _column_widths(headers, [row for row in rows if len(row) > 1], width)
    yield from [_one_line(table.title)] * bool(table.title)
    for number, panel in enumerate(_panels(columns, width - label)):
        wrapped = [_wrapped(headers[index + 1], columns[index]) for index in panel]
        head = [*zip_longest(headers[:1], *wrapped, fillvalue=""), ["-" * label, *("-" * columns[i] for i in panel)]]
        body = [[row[0] * (_width(row[0]) <= label), *(row[i + 1] for i in panel)] for row in rows if len(row) > 1]
        text = tabulate([*head, *body], tablefmt="plain", disable_numparse=True, preserve_whitespace=True)
        lines = iter(text.split("\n"))
        yield from [""] * (number > 0)
        yield from islice(lines, len(head))
        for row in rows:
            if len(row) == 1 or _width(row[0]) > label:
                yield from textwrap.wrap(row[0], width, break_on_hyphens=False, drop_whitespace=False)
            yield from islice(lines, int(len(row) > 1))
    yield from textwrap.wrap(table.note, width)


def _column_widths(headers: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> list[int]:
    cells = [max((_width(row[index]) for row in rows), default=0) for index in range(len(headers))]
    roomy = [max(size, _width(header)) for size, header in zip(cells, headers, strict=True)]
    if sum(roomy) + len(_GAP) * len(roomy[1:]) <= width:
        return roomy
    columns = [max(size, min(full, _NARROWEST_COLUMN)) for size, full in zip(cells[1:], roomy[1:], strict=True)]
    spare = width - sum(columns) - len(_GAP) * len(columns)
    # Long labels take a line of their own sooner than the columns take a second panel.
    return [min(roomy[0], spare if spare >= _width(headers[0]) else _LONGEST_LABEL), *columns]


def _panels(columns: Sequence[int], room: int) -> list[list[int]]:
    panels: list[list[int]] = []
    for index in range(len(columns)):
        if panels and sum(columns[each] + len(_GAP) for each in [*panels[-1], index]) <= room:
            panels[-1].append(index)
        else:
            panels.append([index])
    return panels


def _wrapped(header: str, width: int) -> list[str]:
    """A model's name, broken after its separators."""
    lines = [""]
    for piece in (
        re.findall(rf"[^/:_ -]{{1,{max(width - 1, 1)}}}[/:_ -]?|.", header) if _width(header) > width else [header]
    ):
        if lines[-1] and _width(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return lines


def _one_line(text: str) -> str:
    """What the terminal's encoding lacks is spelled out here, so that the columns still line up."""
    line = text if text.isprintable() else printable(text).replace("\n", " ").replace("\t", " ")
    if line.isascii() or (encoding := sys.stdout.encoding or "utf-8").lower().startswith("utf"):
        return line
    return line.replace("→", "->").encode(encoding, "backslashreplace").decode(encoding)


def _width(text: str) -> int:
    return len(text) if text.isascii() else wcswidth(text)
