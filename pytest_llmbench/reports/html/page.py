"""Filling the templates from a report."""

import base64
import functools
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import jinja2
from markupsafe import Markup

from pytest_llmbench.analysis.summary import ROLLUPS, Summary
from pytest_llmbench.display import plural, printable
from pytest_llmbench.engine.old_trials import OldTrial, kept_old_trials
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.records.result import Result, by_case
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.reports import figures, links, prose, remarks, skills, tables
from pytest_llmbench.reports.breakdowns import breakdowns
from pytest_llmbench.reports.html import charts, grid, headline
from pytest_llmbench.reports.html.details import Details
from pytest_llmbench.reports.report import Report

FOLDER = Path(__file__).parent
CASES_IN_A_BLOCK = 100
# A browser takes about a second to read a page of this size.
_ROOM_FOR_DETAILS, _SHORTEST_TEXT = 60_000_000, 600
_MOST_SHARES = 3  # images and long replies are not spread evenly


def environment(*more_templates: Path) -> jinja2.Environment:
    """All values are escaped, and made printable."""
    env = jinja2.Environment(
        loader=jinja2.FileSystemLoader([FOLDER, *more_templates]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    )
    env.globals |= {
        "figures": figures,
        "tables": tables,
        "breakdowns": breakdowns,
        "prose": prose,
        "remarks": remarks,
        "links": links,
        "skills": skills,
        "plural": plural,
        "ROLLUPS": ROLLUPS,
    }
    return env


@functools.cache
def asset(name: str) -> Markup:
    return Markup((FOLDER / name).read_text(encoding="utf-8"))


def as_data(value: Any) -> Markup:
    """JSON that cannot end the script element that holds it."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def context(report: Report) -> dict[str, Any]:
    summary = report.summary
    cases = by_case(sorted(summary.results, key=lambda result: (result.category, result.subcategory)))
    return {
        "run": report.run,
        "summary": summary,
        "cases": cases,
        "grid": as_data(grid.cells(summary, cases) | {"block": CASES_IN_A_BLOCK}),
        "tiles": list(headline.tiles(summary)) if summary.results and not summary.is_skill_run else [],
        "plots": list(_plots(summary)),
        "order": [model.model for model in summary.models],
    }


def details_of(store: Store, run: RunRecord, old: Iterable[OldTrial] | None = None) -> Details:
    """By default against the baseline that the run itself had."""
    details = Details(store, run)
    for trial in kept_old_trials(store, run.id) if old is None else old:
        details.old.setdefault(trial.case, []).append(trial)
    return details


def write(report: Report, out: TextIO) -> None:
    """The details are written a block at a time, and the browser parses a block only when it is needed."""
    values, script = context(report), asset("trial.js") + asset("report.js")
    blocks = _blocks(details_of(report.store, report.run), list(values["cases"].values()))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = environment().get_template("standalone.html")
    out.writelines(template.generate(values, blocks=blocks, asset=asset, script=script, script_hash=script_hash))


def _blocks(details: Details, cases: Sequence[Sequence[Result]]) -> Iterator[Markup]:
    """Texts are cut only where a block would take more than its share of the room that is left."""
    room, whole = _ROOM_FOR_DETAILS, details.limit
    for start in range(0, len(cases), CASES_IN_A_BLOCK):
        own = cases[start : start + CASES_IN_A_BLOCK]
        share = min(room * len(own) * _MOST_SHARES // (len(cases) - start), room)
        while len(block := as_data(list(map(details.of, own)))) > share and details.limit > _SHORTEST_TEXT:
            details.limit = max(details.limit // 2, _SHORTEST_TEXT)
        details.limit = min(details.limit * 2, whole) if len(block) * 2 < share else details.limit
        room -= len(block)
        yield block


def _plots(summary: Summary) -> Iterator[charts.Plot]:
    against: list[tuple[str, str, str, Callable[[float], str]]] = [
        ("cost", "cost", "Cost of the run", "${:g}".format),
        ("latency", "median_latency_s", "Median latency", lambda seconds: f"{seconds:.3g}s"),
    ]
    for name, field, axis, word in against:
        known = {
            m.model: [(x, m.mean, m.ci)]
            for m in summary.models
            # A mean and a cost that lack some cases would look better than they are.
            if m.mean is not None
            and not m.dropped
            and m.cases * 10 >= m.cases_asked * 9
            and (x := getattr(m, field)) is not None
        }
        if most := max((own[0][0] for own in known.values()), default=0):
            yield charts.plot(f"Score against {name}", axis, known, charts.round_ticks(most), word)
    if summary.sweep and (swept := summary.sweep.temperatures):
        readings = {
            m.model: [(at.temperature, at.mean, at.ci) for at in swept if at.model == m.model] for m in summary.models
        }
        ticks = charts.some_of(sorted({at.temperature for at in swept}))
        yield charts.plot("Score by temperature", "Temperature", readings, ticks, "{:g}".format)
