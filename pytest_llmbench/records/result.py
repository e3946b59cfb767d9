"""What came of a trial. It names its replies by key, and does not hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any, Literal, TypedDict, TypeVar

from pytest_llmbench.display import plural
from pytest_llmbench.records.score import Label, Metric, Tier
from pytest_llmbench.records.trial import Trial

Status = Literal["passed", "partial", "failed", "error", "skipped"]
SCORING = 4
"""Raised whenever a stored reply could score differently, so that older baselines are scored again."""
SUMMED = ("prompt_tokens", "completion_tokens", "cached_tokens", "reasoning_tokens", "latency_s")
"""The figures of completions that add up over a trial."""
Key = TypeVar("Key", str, float)
Amount = TypeVar("Amount", int, float)
AnyTrial = TypeVar("AnyTrial", bound=Trial)


class CheckScore(TypedDict):
    score: float
    weight: float
    detail: str


class Judgement(TypedDict):
    """What came of asking the judge. `keys` name its stored replies, and `verdict` is what the last one said."""

    validator_status: Literal["ok", "error"]
    model: str
    error: str | None
    attempts: int
    cost: float | None
    keys: list[str]
    verdict: dict[str, Any] | None


class Mark(TypedDict):
    """A person's verdict on the `reply` with this digest. `before` has the fields of the result that it changed."""

    passed: bool
    why: str
    reply: str
    before: dict[str, Any]


class Result(Trial, frozen=True, kw_only=True):
    """`score` takes in the judge, and `deterministic_score` is the checks' own. Both are None for a skip or an error,
    though an agent's error scores 0. `flag` marks a reply that was `empty`, `refused`, `rejected` or `cut_off`, an
    episode that met its `step_limit`, a request that was `stopped`, or a case that the config has `ruled_out`.
    `steps` counts an episode's model calls; see `Episode` for `was_unasked` and `other_host`.
    It is `reused` if an earlier run paid for all its model's replies. `reading` is the least sure way in which an
    answer was found in it, and it is `unclear` while its score rests on a guess. `read_back` and `criteria` hold what
    its checks asked of a model. `steps_at_fault` are the places, among its steps, of those that broke a check.

    `baseline_scores` are today's scores of a baseline's replies to this case. Only a trial that `has_rubric` has the
    fields from `final_score` to `judge`.
    """

    status: Status
    score: float | None = None
    detail: str = ""
    extracted: str | None = None
    flag: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    latency_s: float | None = None
    ttft_s: float | None = None
    cost: float | None = None
    served_model: str | None = None
    host: str | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    queue_s: float | None = None
    steps: int | None = None
    was_unasked: bool = False
    other_host: str | None = None
    reused: bool = False
    named_checks: dict[str, float] | None = None
    labels: tuple[Label, ...] = ()
    keys: tuple[str, ...] = ()
    checks: tuple[CheckScore, ...] = ()
    metrics: dict[str, Metric] | None = None
    deterministic_score: float | None = None
    scoring: int = 1
    baseline_scores: dict[str, float] | None = None
    final_score: float | None = None
    final_score_mode: str | None = None
    needs_review: bool | None = None
    deterministic_passed: bool | None = None
    validator_passed: bool | None = None
    final_passed: bool | None = None
    judge: Judgement | None = None
    reading: Tier | None = None
    unclear: bool = False
    read_back: Judgement | None = None
    criteria: Judgement | None = None
    mark: Mark | None = None
    steps_at_fault: tuple[int, ...] = ()

    @classmethod
    def of(cls, trial: Trial, **outcome: Any) -> Result:
        return cls(*_planned(trial), scoring=SCORING, **outcome)

    @property
    def is_ruled_out(self) -> bool:
        return self.flag == "ruled_out"

    @property
    def is_missing(self) -> bool:
        return (self.status in ("error", "skipped") and not self.is_ruled_out) or self.judge_error is not None

    @property
    def judge_error(self) -> str | None:
        return self.judge["error"] if self.judge else None

    @property
    def validator_status(self) -> str | None:
        return self.judge["validator_status"] if self.judge else None

    @property
    def marked(self) -> str | None:
        return self.mark and ("pass" if self.mark["passed"] else "fail")

    @property
    def tokens_per_s(self) -> float | None:
        tokens, seconds = self.completion_tokens, self.latency_s
        return round(tokens / seconds, 2) if tokens is not None and seconds else None

    @property
    def truncated(self) -> bool:
        return self.flag == "cut_off"

    @property
    def tokens(self) -> int | None:
        return total([self.prompt_tokens, self.completion_tokens])


_planned = attrgetter(*Trial.__struct_fields__)


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """The data of a result of format 1, which kept a user's own metrics as they were given."""
    if "scoring" in stored:
        return stored
    metrics = {
        name: each if isinstance(each, dict) else Metric(value=each, evaluation_mode="deterministic")
        for name, each in (stored.get("metrics") or {}).items()
        if isinstance(each, dict | int | float | None)
    }
    derived = {"deterministic_score": stored.get("score"), "has_rubric": stored.get("final_passed") is not None}
    return stored | derived | {"metrics": metrics or None, "checks": stored.get("checks") or ()}


def total(amounts: Iterable[Amount | None]) -> Amount | None:
    """None if any part is unknown, or there is none: a partial sum would pass for the whole."""
    listed: list[Any] = list(amounts)
    return None if not listed or None in listed else sum(listed)


def case_scores(
    results: Iterable[Result], score_of: Callable[[Result], float | None] = attrgetter("score")
) -> dict[str, float]:
    """The case is the unit of every statistic, so its repeats and variants are averaged first."""
    scored: dict[str, list[float]] = {}
    for result in results:
        if (score := score_of(result)) is not None:
            scored.setdefault(result.case, []).append(score)
    return {case: scores[0] if len(scores) == 1 else fmean(scores) for case, scores in scored.items()}


def by_model(results: Iterable[AnyTrial], names: Iterable[str] = ()) -> dict[str, list[AnyTrial]]:
    """In the order of `names`, then of first appearance. Models without results are left out."""
    grouped: dict[str, list[AnyTrial]] = {name: [] for name in names}
    for result in results:
        grouped.setdefault(result.model, []).append(result)
    return {name: own for name, own in grouped.items() if own}


def by_case(results: Iterable[AnyTrial]) -> dict[str, list[AnyTrial]]:
    grouped: dict[str, list[AnyTrial]] = {}
    for result in results:
        grouped.setdefault(result.case, []).append(result)
    return grouped


def grouped_by(results: Iterable[Result], key: Callable[[Result], Key | None]) -> dict[Key, list[Result]]:
    """Sorted by key. Results that have none are left out."""
    groups: dict[Key, list[Result]] = {}
    for result in results:
        if (own := key(result)) is not None:
            groups.setdefault(own, []).append(result)
    return dict(sorted(groups.items()))


def hits_text(results: Sequence[Result]) -> str:
    """Of one run of an agent or of many, as in `2/3 hits, 1 extra`."""
    scores = [result.skill for result in results if result.skill]
    failed = sum(result.status == "error" for result in results)
    extras, unloaded = (
        sum(len(each["extras"]) for each in scores),
        sum(each["skill_loaded"] is False for each in scores),
    )
    parts = [
        scores and f"{sum(each['hits'] for each in scores)}/{sum(each['expected'] for each in scores)} hits",
        extras and plural(extras, "extra"),
        failed and ("FAILED" if len(scores) == 1 else f"{failed} FAILED"),
        unloaded and not failed and "skill not loaded" + f" in {unloaded}" * (len(scores) > 1),
    ]
    return ", ".join(part for part in parts if isinstance(part, str))
