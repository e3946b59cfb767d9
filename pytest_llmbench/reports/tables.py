"""The tables of a report, as text cells."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from pytest_llmbench.analysis.drift import Drift
from pytest_llmbench.analysis.summary import ROLLUPS, GroupScore, Summary
from pytest_llmbench.analysis.sweep import AtTemperature, Best
from pytest_llmbench.display import some
from pytest_llmbench.records.result import Result, total
from pytest_llmbench.reports.figures import UNKNOWN, difference, dollars, figure, percent, score, seconds, with_interval
from pytest_llmbench.reports.links import Linked


@dataclass(frozen=True)
class Table:
    """The first column labels the rows. A row of one cell is a heading for those below it."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    @classmethod
    def of(cls, title: str, rows: Iterable[Mapping[str, str | None] | str], note: str = "") -> "Table":
        """Each row maps its columns' headers to its cells, or is a heading. A column of None is left out."""
        listed = [row if isinstance(row, str) else {k: v for k, v in row.items() if v is not None} for row in rows]
        headers = next((list(row) for row in listed if not isinstance(row, str)), [""])
        return cls(title, headers, [[row] if isinstance(row, str) else list(row.values()) for row in listed], note)


def per_test(summary: Summary, most_cases: int | None = None) -> Table:
    names = [model.model for model in summary.models]
    groups: dict[tuple[str, str], dict[str, dict[str, list[Result]]]] = {}
    for result in summary.results:
        cases = groups.setdefault((result.category, result.subcategory), {})
        cases.setdefault(result.case, {}).setdefault(result.model, []).append(result)
    listed = [(place, case, cells) for place in sorted(groups) for case, cells in groups[place].items()]
    shown, extent = listed, ""
    if most_cases is not None and len(listed) > most_cases:
        unpassed = [row for row in listed if any(r.status != "passed" for own in row[2].values() for r in own)]
        shown = unpassed[:most_cases]
        which = "the" if len(shown) == len(unpassed) else f"the first {len(shown):,} of the"
        extent = f"Of {len(listed):,} cases, shows {which} {len(unpassed):,} that did not pass."
    if listed and not shown:
        return Table("Score per test", ["test", *names], [], f"All {len(listed):,} cases passed.")
    rows: list[list[str]] = []
    heading = None
    for place, case, cells in shown:
        if place != heading:
            rows.append(["/".join(heading := place)])
        rows.append([case, *(_cell(cells.get(name, [])) for name in names)])
    notes = [
        "? marks a reply that the checks pass and the judge does not."
        if any(fit.needs_review for fit in summary.fitness.values())
        else "",
        "~ marks an unclear reply." if any(model.unclear for model in summary.models) else "",
        "* is a person's mark." if any(model.marked for model in summary.models) else "",
        "! marks a reply that was cut off." if any(model.cut_off for model in summary.models) else "",
        extent,
    ]
    return Table("Score per test", ["test", *names], rows, " ".join(filter(None, notes)))


def _cell(results: Sequence[Result]) -> str:
    """Repeats are averaged."""
    scored = [result for result in results if result.score is not None]
    has_error = any(result.status == "error" for result in results)
    if not scored:
        return "ERR" if has_error else "skip" if results else UNKNOWN
    tokens = total(result.tokens for result in scored)
    mean = score(fmean(result.score or 0 for result in scored))
    marks = ("!" if any(result.truncated for result in scored) else "") + (" ERR" if has_error else "")
    marks += "~" * any(r.unclear for r in scored) + "*" * any(r.mark for r in scored)
    marks += "?" * any(r.needs_review for r in scored) + " JUDGE ERR" * any(r.judge_error for r in scored)
    return f"{mean} ({'?' if tokens is None else round(tokens / len(scored))}tok){marks}"


def rollups(summary: Summary) -> list[Table]:
    """By category, and where there are typed cases by library and by task type."""
    names = [model.model for model in summary.models]
    return [
        Table(
            f"Mean score per {(label := ROLLUPS[name].replace('_', ' '))}, with its 95% interval",
            [label, *(m.model + " (partial)" * m.dropped for m in summary.models)],
            [[group, *(group_cell(cells.get(model)) for model in names)] for group, cells in rollup.items()],
        )
        for name, rollup in summary.rollups.items()
        if rollup
    ]


def group_cell(cell: GroupScore | None) -> str:
    if cell is None:
        return UNKNOWN
    if cell.estimate is None:
        return "ERR" if cell.errors else "skip"
    return with_interval(cell.estimate.mean, cell.estimate.ci) + (f" {cell.errors} ERR" if cell.errors else "")


def per_model(summary: Summary) -> Table:
    has_skips = any(model.skipped for model in summary.models)
    has_steps = any(model.mean_steps for model in summary.models)
    rows = (
        {
            "model": model.model,
            "mean": score(model.mean) + " partial" * model.dropped,
            **{name: _count(getattr(model, name), name, model.model) for name in ("passed", "partial", "failed")},
            "errors": _count(model.errors, "error", model.model),
            "skipped": _count(model.skipped, "skipped", model.model) if has_skips else None,
            "steps": figure(model.mean_steps, ".1f") if has_steps else None,
            "latency": seconds(model.mean_latency_s),
            "tokens": figure(model.total_tokens, "d"),
            "tok/s": figure(model.tokens_per_s, ".1f"),
        }
        for model in summary.models
    )
    return Table.of("Per model", rows)


def _count(count: int, kind: str, model: str) -> str:
    return Linked(str(count), kind, model) if count else "0"


def decision(summary: Summary) -> Table:
    """In the order of what each model is sure to score, so that missing results lift none."""
    best = summary.decision and summary.decision.best
    is_uneven = len({count for model in summary.models for count in (model.cases, model.cases_asked)}) > 1
    most = max((model.cases_asked for model in summary.models), default=0)
    rows = (
        {
            "model": model.model,
            "score [95%]": with_interval(model.mean, model.ci) + " partial" * model.dropped,
            "answered": f"{model.cases:,} of {most:,}" if is_uneven else None,
            "cost": dollars(model.cost),
            "per pass": dollars(model.cost_per_pass),
            "median": seconds(model.median_latency_s),
            "p95": seconds(model.p95_latency_s),
            "1st token": seconds(model.ttft_s),
        }
        for model in sorted(
            summary.models, key=lambda model: (model.model != best, model.dropped, -model.mean_range[0])
        )
    )
    return Table.of("Score, cost and latency", rows, "A row covers only the cases answered." * is_uneven)


def repeats(summary: Summary) -> Table | None:
    k = max((model.k for model in summary.models), default=1)
    rows = (
        {
            "model": m.model,
            f"pass@{k}": score(m.pass_at_k),
            f"all-of-{k}": score(m.all_of_k),
            "flaky cases": _count(len(m.flaky), "flaky", m.model),
        }
        for m in summary.models
    )
    return Table.of(f"{k} repeats", rows) if k > 1 else None


def fitness(summary: Summary) -> list[Table]:
    scores = (
        {
            "model": name,
            "final": score(fit.final_mean),
            "pass rate": percent(fit.pass_rate),
            "valid JSON": percent(fit.valid_json_rate),
            "weighted": score(fit.weighted_score),
            "acceptable": _acceptable(summary, name) if fit.acceptable else "no",
        }
        for name, fit in summary.fitness.items()
    )
    judgements = (
        {
            "model": name,
            "judged": str(fit.judged),
            "judge errors": _count(fit.judge_errors, "judge_error", name),
            "agrees with checks": percent(fit.agreement),
            "to review": _count(len(fit.needs_review), "review", name),
            "cost": dollars(fit.judge_cost),
        }
        for name, fit in summary.fitness.items()
        if fit.judged or fit.judge_errors
    )
    note = "weighted = final score x pass rate. Here an error counts as 0."
    tables = [Table.of("Typed and judged cases", scores, note), Table.of("The judge", judgements)]
    return [table for table in tables if table.rows]


def _acceptable(summary: Summary, model: str) -> str:
    weak = [spot.value for spot in summary.weak_spots if spot.model == model]
    return f"not on {some(weak, 3)}" if weak else "yes"


def sweep(summary: Summary) -> list[Table]:
    if (swept := summary.sweep) is None:
        return []
    spreads: list[dict[str, str] | str] = []
    bests: list[dict[str, str] | str] = []
    for model in (model.model for model in summary.models):
        spreads += [model, *(_spread(at) for at in swept.temperatures if at.model == model)]
        bests += [model, *(_best(best) for best in swept.best if best.model == model)]
    return [
        Table.of("Score by temperature", spreads),
        Table.of("Best temperature", bests),
        Table(
            "Ranking at the best temperatures",
            ["model", "mean of bests"],
            [[rank.model, score(rank.mean_of_bests)] for rank in swept.ranking],
            "The bests are chosen and scored on the same replies, which flatters them."
            if swept.ranking
            else "There is no ranking, since the missing results could change it.",
        ),
    ]


def _spread(at: AtTemperature) -> dict[str, str]:
    return {
        "temperature": f"{at.temperature:g}",
        "mean [95%]": with_interval(at.mean, at.ci),
        "min": score(at.minimum),
        "max": score(at.maximum),
        "std dev": figure(at.stdev, ".2f"),
    }


def _best(best: Best) -> dict[str, str]:
    others = ", ".join(f"{each:g}" for each in best.within_noise) or "none"
    return {
        "task": best.group,
        "best": figure(best.temperature, "g"),
        "mean": score(best.mean),
        "within noise of it": "results are missing" if best.temperature is None else others,
    }


def changes(drift: Drift) -> Table:
    rows = (
        {
            "model": own.comparison.a,
            "change [95%]": difference(own.comparison),
            "verdict": own.comparison.verdict,
            "cases that got worse": _count(len(own.worse), "worse", own.comparison.a),
            "cases that got better": _count(len(own.better), "better", own.comparison.a),
        }
        for own in drift.models
    )
    return Table.of("", rows)
