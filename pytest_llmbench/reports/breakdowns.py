"""The tables that show where a model fails: by named check, by prompt, by slice and by label."""

from collections.abc import Iterator

from pytest_llmbench.analysis.labels import NO_LABEL, Classification
from pytest_llmbench.analysis.rollup import ModelFigures
from pytest_llmbench.analysis.summary import Rollup, Summary
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.reports.figures import UNKNOWN, score, with_interval
from pytest_llmbench.reports.links import Linked, check_kind, group_kind, pick_kind
from pytest_llmbench.reports.tables import Table, group_cell

_MOST_SLICES, _WIDEST_MATRIX, _MOST_CONFUSIONS = 40, 12, 15


def breakdowns(run: RunRecord, summary: Summary) -> list[Table]:
    tables = [by_prompt(run, summary), by_check(summary), *by_slice(summary), *by_label(summary)]
    return [table for table in tables if table.rows]


def by_check(summary: Summary) -> Table:
    names = dict.fromkeys(name for model in summary.models for name in model.checks)
    rows = [[name, *(_check_cell(name, model) for model in summary.models)] for name in names]
    return Table("Mean score per check, with its 95% interval", ["check", *(m.model for m in summary.models)], rows)


def _check_cell(name: str, model: ModelFigures) -> str:
    if (own := model.checks.get(name)) is None:
        return UNKNOWN
    text = with_interval(own.mean, own.ci)
    return Linked(text, check_kind(name), model.model) if own.mean < 1 else text


def prompt_columns(run: RunRecord) -> dict[str, tuple[str, str]]:
    """The model and the prompt of each column that has one."""
    prompts = {
        model["name"]: model["prompt"]["name"] for model in run.settings.get("models", ()) if model.get("prompt")
    }
    return {name: (name.removesuffix(f"+{prompt}"), prompt) for name, prompt in prompts.items()}


def by_prompt(run: RunRecord, summary: Summary) -> Table:
    columns = prompt_columns(run)
    cells = {
        columns[m.model]: Linked(with_interval(m.mean, m.ci), model=m.model)
        for m in summary.models
        if m.model in columns
    }
    models, prompts = (list(dict.fromkeys(pair[side] for pair in cells)) for side in (0, 1))
    rows = [[prompt, *(cells.get((model, prompt), UNKNOWN) for model in models)] for prompt in prompts]
    return Table("Mean score per prompt and model, with its 95% interval", ["prompt", *models], rows)


def by_slice(summary: Summary) -> Iterator[Table]:
    names = [model.model for model in summary.models]
    for by, rollup in summary.slices.items():
        shown = set(sorted(rollup, key=lambda value: -_cases(rollup, value))[:_MOST_SLICES])
        rows = [
            [
                value,
                f"{_cases(rollup, value):,}",
                *(Linked(group_cell(cells.get(m)), group_kind(by, value), m) for m in names),
            ]
            for value, cells in rollup.items()
            if value in shown
        ]
        note = f"Shows the {len(shown)} largest of {len(rollup):,}; --llm-json has them all." * (
            len(shown) < len(rollup)
        )
        yield Table(f"Mean score by {by}, with its 95% interval", [by, "cases", *names], rows, note)


def _cases(rollup: Rollup, value: str) -> int:
    return max(cell.estimate.cases if cell.estimate else 0 for cell in rollup[value].values())


def by_label(summary: Summary) -> Iterator[Table]:
    for own in summary.labels:
        yield _matrix(own)
        if len(own.labels) > _WIDEST_MATRIX:
            yield _confusions(own)


def _matrix(own: Classification) -> Table:
    """With many labels the matrix would fit no screen, and its largest cells follow as a list."""
    picked = list(next(iter(own.confusion.values()))) if len(own.labels) <= _WIDEST_MATRIX else []
    rows = [
        [
            label,
            *(_picks(own, label, got) for got in picked),
            f"{figures.support:,}",
            *map(score, (figures.precision, figures.recall, figures.f1)),
        ]
        for label, figures in own.labels.items()
    ]
    note = "A row is the label that was wanted, and a column the one that was picked." * bool(picked)
    note += f" {NO_LABEL} is a reply that picked none." * (NO_LABEL in picked)
    title = f"Labels of {own.name} on {own.model}: accuracy {score(own.accuracy)}, macro F1 {score(own.macro_f1)}"
    return Table(title, ["wanted", *picked, "trials", "precision", "recall", "F1"], rows, note)


def _picks(own: Classification, want: str, got: str) -> str:
    count = own.confusion.get(want, {}).get(got)
    return Linked(str(count), pick_kind(own.name, want, got), own.model) if count else "."


def _confusions(own: Classification) -> Table:
    wrong = [
        (count, want, got) for want, row in own.confusion.items() for got, count in row.items() if count and got != want
    ]
    rows = [
        [want, got, _picks(own, want, got)]
        for _, want, got in sorted(wrong, key=lambda each: -each[0])[:_MOST_CONFUSIONS]
    ]
    return Table(f"What {own.model} confuses most in {own.name}", ["wanted", "picked", "trials"], rows)
