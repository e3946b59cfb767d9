"""The data behind the grid of cases. Each cell has its kinds, by which the filters and all links find it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from pytest_llmbench.analysis.labels import label_sets
from pytest_llmbench.analysis.summary import ROLLUPS, Summary
from pytest_llmbench.display import clip, printable
from pytest_llmbench.records.result import Result, by_model, hits_text
from pytest_llmbench.reports import figures
from pytest_llmbench.reports.links import check_kind, group_kind, pick_kind

FILTERS = {
    "failures": "Failures",
    "disagreements": "Disagreements",
    "worse": "Got worse",
    "better": "Got better",
    "error": "Errors",
    "judge_error": "Judge errors",
    "skipped": "Skipped",
    "empty": "Empty",
    "cut_off": "Cut off",
    "refused": "Refused",
    "rejected": "Rejected",
    "step_limit": "Out of steps",
    "flaky": "Flaky",
    "review": "Needs review",
    "unclear": "Unclear",
    "read_back": "Read back",
    "marked": "Marked",
    "reused": "Reused",
}
"""The kinds that have a checkbox. The others are reached by links."""
_NOTED = [kind for kind in FILTERS if kind not in ("failures", "disagreements", "worse", "better", "error", "skipped")]
_SAME_SCORE = 0.05

Cell = tuple[str, str]
"""A case and a model."""


def cells(summary: Summary, cases: Mapping[str, Sequence[Result]]) -> dict[str, Any]:
    """A row is a case's id, its place, its other words to search by, and a cell for each model."""
    models, known, numbers = [model.model for model in summary.models], _known_kinds(summary), dict[str, int]()
    before = {
        (change.case, own.comparison.a): f"{arrow} from {figures.score(change.before)}"
        for own in (summary.drift.models if summary.drift else ())
        for arrow, listed in (("▲", own.better), ("▼", own.worse))
        for change in listed
    }
    rows = []
    for case, results in cases.items():
        first, grouped = results[0], by_model(results)
        means = {model: _mean(own) for model, own in grouped.items()}
        shared = [*_groups(first), *["disagreements"] * _disagree(grouped, means)]
        row: dict[str, list[Any] | None] = dict.fromkeys(models)
        for model, own in grouped.items():
            kinds = {*shared, *known.get((case, model), ()), *(kind for each in own for kind in _kinds(each))}
            status, mean = _status(own), means[model]
            text = hits_text(own) if first.skill else status if mean is None else figures.score(mean)
            kinds_by_number = sorted(numbers.setdefault(kind, len(numbers)) for kind in sorted(kinds))
            row[model] = [status, text, before.get((case, model)), kinds_by_number]
        words = [first.task_type, first.title, first.description and clip(first.description, 300), *first.tags]
        rows.append([printable(case), first.group, " · ".join(filter(None, words)), list(row.values())])
    return {"models": models, "rows": rows, "kinds": list(numbers), "filters": FILTERS, "noted": _NOTED}


def _known_kinds(summary: Summary) -> dict[Cell, list[str]]:
    """Those that the analysis has found."""
    found = [(case, model.model, "flaky") for model in summary.models for case in model.flaky]
    for own in summary.drift.models if summary.drift else ():
        for kind, changes in (("worse", own.worse), ("better", own.better)):
            found += [(change.case, own.comparison.a, kind) for change in changes]
    for name, picks in label_sets(summary.results).items() if summary.labels else ():
        for result, want, got in picks:
            found += [(result.case, result.model, k) for k in (pick_kind(name, want, got), group_kind("label", want))]
    known: dict[Cell, list[str]] = {}
    for case, model, kind in found:
        known.setdefault((case, model), []).append(kind)
    return known


def _groups(result: Result) -> Iterator[str]:
    return (group_kind(by, value) for by in ROLLUPS.values() if (value := getattr(result, by)))


def _kinds(result: Result) -> Iterator[str]:
    holds = {
        result.status: True,
        result.flag or "": result.flag,
        "failures": result.status not in ("passed", "skipped"),
        "judge_error": result.judge_error,
        "review": result.needs_review,
        "unclear": result.unclear,
        "read_back": result.read_back and result.read_back["keys"],
        "marked": result.mark,
        "reused": result.reused,
    }
    yield from (kind for kind, value in holds.items() if value)
    # A trial that scored 0 before a check has failed it.
    named = dict.fromkeys(result.check_names if result.score == 0 else (), 0.0) | (result.named_checks or {})
    yield from (check_kind(name) for name, score in named.items() if score < 1)
    yield from (group_kind(by, value) for by, values in (result.slices or {}).items() for value in values)


def _mean(results: Sequence[Result]) -> float | None:
    scores = [result.score for result in results if result.score is not None]
    return scores[0] if len(scores) == 1 else fmean(scores) if scores else None


def _status(results: Sequence[Result]) -> str:
    statuses = {"error" if result.judge_error else result.status for result in results}
    return "error" if "error" in statuses else statuses.pop() if len(statuses) == 1 else "partial"


def _disagree(grouped: Mapping[str, Sequence[Result]], means: Mapping[str, float | None]) -> bool:
    """By the trials that have a score."""
    known = {model: mean for model, mean in means.items() if mean is not None}
    passes = {all(each.status == "passed" for each in grouped[model] if each.score is not None) for model in known}
    return len(passes) > 1 or max(known.values(), default=0) - min(known.values(), default=0) >= _SAME_SCORE
