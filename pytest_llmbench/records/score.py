"""Scores, and how several make one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple, TypedDict

ROUNDING = 1e-9
"""By this much a sum of floats may miss a threshold that it truly meets."""


Tier = Literal["marked", "sole", "asked", "guessed"]
"""How an answer was found in a reply, from the surest way to the least sure."""


class Metric(TypedDict):
    """Plain data, since it is stored with the result."""

    value: float | int | bool | None
    evaluation_mode: Literal["deterministic", "heuristic", "llm"]


class Label(TypedDict):
    """The label that a check wants, and the one that it `got`. Checks that pick `among` the same have that in common.

    It starts with `#` where all the options are known.
    """

    want: str
    got: str | None
    among: str


class Claim(NamedTuple):
    """A score rests on one of the `supply` things of this name in the `reply`, which can serve only one score each."""

    reply: object
    name: str
    supply: int


@dataclass(frozen=True)
class Score:
    """A value from 0 to 1, why it is so, and what was taken from the reply to get it.

    A guard only takes credit away: below 1 it zeroes the whole, and at 1 it adds nothing.
    A score that `has_wrong_field` passes only under a threshold that the case itself sets.
    `metrics` may be given as bare numbers, booleans or None; each becomes a `Metric`.
    A mean keeps its `parts` if any has a `claim`, so that a mean of means can share those out again.
    `named` has the values of the checks in it that have a name, and `labels` what those that pick one found.
    `steps_at_fault` are places among the reply's steps.
    """

    value: float
    detail: str = ""
    extracted: str | None = None
    guard: bool = False
    metrics: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    has_wrong_field: bool = field(default=False, repr=False)
    claim: Claim | None = field(default=None, compare=False, repr=False)
    parts: Sequence[tuple[Score, float]] = field(default=(), compare=False, repr=False)
    named: Sequence[tuple[str, float]] = field(default=(), compare=False, repr=False)
    labels: Sequence[Label] = field(default=(), compare=False, repr=False)
    steps_at_fault: Sequence[int] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if (value := _number(self.value)) is None or not 0 <= value <= 1:
            raise ValueError(f"a score is a number from 0 to 1, not {self.value!r}")
        object.__setattr__(self, "value", float(value))
        if self.metrics != {}:
            object.__setattr__(self, "metrics", as_metrics(self.metrics))
        object.__setattr__(self, "detail", str(self.detail))
        if self.extracted is not None:
            object.__setattr__(self, "extracted", str(self.extracted))

    def __bool__(self) -> bool:
        """True for full marks, so that `assert reply.check(...)` can fail."""
        return self.value == 1


def _number(given: Any) -> float | None:
    """As one of Python's own finite numbers or booleans, if it is any kind of one."""
    if getattr(given, "shape", None) == ():  # a scalar of numpy's
        given = given.item()
    if not isinstance(given, int | float | Decimal | Real):
        return None
    try:
        return None if not math.isfinite(given) else given if type(given) in (bool, int) else float(given)  # type: ignore[return-value]
    except (OverflowError, ValueError):
        return None


def as_metrics(given: Any) -> dict[str, Metric]:
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise ValueError(f"metrics are a mapping from names to numbers, not {given!r}")
    return {str(name): _metric(name, each) for name, each in given.items()}


def _metric(name: str, given: Any) -> Metric:
    is_full = isinstance(given, dict) and "value" in given
    value, mode = (given["value"], given.get("evaluation_mode")) if is_full else (given, None)
    if (number := _number(value)) is None and value is not None:
        raise ValueError(f"the metric {name!r} must be a finite number, a boolean or None, not {value!r}")
    if mode not in (None, "deterministic", "heuristic", "llm"):
        raise ValueError(f"the evaluation_mode of {name!r} must be deterministic, heuristic or llm, not {mode!r}")
    return {"value": number, "evaluation_mode": mode or "deterministic"}


def with_name(score: Score, name: str | None) -> Score:
    return score if name is None else replace(score, named=[*score.named, (name, score.value)])


def checked_name(name: str) -> str:
    if not isinstance(name, str) or not name.strip() or name.strip() == "score":
        raise ValueError(f"a check's name is text, and not `score`, which is that of the whole; found {name!r}")
    return name.strip()


def checked_weight(weight: float) -> float:
    if not isinstance(weight, int | float) or not 0 < weight < math.inf:
        raise ValueError(f"a weight is a number above 0, not {weight!r}")
    return weight


def weighted_mean(parts: Sequence[tuple[Score, float]]) -> Score:
    """The detail speaks of what lost credit, if anything did."""
    if len(parts) == 1:
        return parts[0][0]
    if any(score.claim or score.parts for score, _ in parts):
        return replace(_shared_out(parts, Counter()), parts=tuple(parts))
    return _mean(parts)


def _shared_out(parts: Sequence[tuple[Score, float]], taken: Counter[tuple[int, str]]) -> Score:
    settled = []
    for score, weight in parts:
        if score.parts:
            score = replace(_shared_out(score.parts, taken), named=score.named)
        elif claim := score.claim:
            taken[key := (id(claim.reply), claim.name)] += 1
            if taken[key] > claim.supply:
                score = Score(
                    0,
                    f"wanted {claim.name} {taken[key]} times, found {claim.supply}",
                    score.extracted,
                    named=[(name, 0.0) for name, _ in score.named],
                )
        settled.append((score, weight))
    return _mean(settled)


def _mean(parts: Sequence[tuple[Score, float]]) -> Score:
    scores = [score for score, _ in parts]
    earning = [(score, weight) for score, weight in parts if not score.guard]
    tripped = [score for score in scores if score.guard and not score]
    if tripped or not earning:
        value = float(not tripped)
    else:
        value = math.fsum(s.value * w for s, w in earning) / math.fsum(w for _, w in earning)
    explained = tripped or [score for score in scores if not score] or scores
    found = dict.fromkeys(score.extracted for score in scores if score.extracted is not None)
    return Score(
        min(value, 1.0),
        "; ".join(score.detail for score in explained if score.detail),
        "; ".join(found) if found else None,
        # A tripped guard stays one, so that it zeroes the whole case from inside a composite too.
        guard=bool(tripped) or not earning,
        metrics={name: metric for score in scores for name, metric in score.metrics.items()},
        has_wrong_field=any(score.has_wrong_field for score in scores),
        named=[each for score in scores for each in score.named],
        labels=[each for score in scores for each in score.labels],
        steps_at_fault=[each for score in scores for each in score.steps_at_fault],
    )
