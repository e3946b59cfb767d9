"""The replies that a person should look at, and their marks."""

from pydantic import BaseModel, ConfigDict, Field

from pytest_llmbench.engine.marks import add_mark, digest_of
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import NotFound
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.reports.report import Report
from pytest_llmbench.scoring import status


class NewMark(BaseModel):
    model_config = ConfigDict(extra="forbid")

    case: str
    model: str
    repeat: int = 0
    variant: int = 0
    temperature: float | None = Field(None, description="Needed in a sweep")
    passed: bool
    why: str = Field("", max_length=2000)


def reason_to_review(result: Result) -> str | None:
    """A mark does not take a reply off the list, so that it can be changed."""
    result = status.marked(result, None)
    if result.score is None or not result.keys or result.skill:
        return None
    if result.unclear:
        return "It is unclear which answer this reply gives, so its score is a guess."
    if result.needs_review:
        return "The checks pass this reply, and the judge does not."
    if result.judge and result.validator_passed and not result.deterministic_passed:
        return "The judge passes this reply, and the checks do not."
    return None


def queue(report: Report) -> list[dict[str, object]]:
    """Equal replies to a case share one mark, and so one place."""
    entries: dict[tuple[str, str], dict[str, object]] = {}
    for result in report.summary.results:
        if reason := reason_to_review(result):
            entry = {"case": result.case, "model": result.model, "id": result.id[2:], "reason": reason}
            entries.setdefault(
                (result.case, digest_of(report.store, report.run, result)), entry | {"marked": result.marked}
            )
    return list(entries.values())


def mark(store: Store, run: RunRecord, given: NewMark) -> None:
    results = [
        result
        for result in store.results(run.id, [given.case])
        if (result.model, result.repeat, result.variant) == (given.model, given.repeat, given.variant)
        and given.temperature in (None, result.temperature)
    ]
    if len(results) != 1:
        raise NotFound(f"a mark is for one reply, and run {run.id} has {len(results)} such to {given.case!r}")
    add_mark(store, run, results[0], given.passed, given.why)
