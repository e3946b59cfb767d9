"""A reply as checks see it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from pytest_llmbench.display import clip
from pytest_llmbench.errors import Unavailable
from pytest_llmbench.records.completion import Call, Completion
from pytest_llmbench.records.episode import Document, Step
from pytest_llmbench.records.prompt import Prompt, text_of
from pytest_llmbench.records.score import Score, Tier, checked_name, checked_weight, with_name
from pytest_llmbench.scoring.blame import is_the_replys_fault
from pytest_llmbench.scoring.extract.json_values import NoJSON, find_json, plain
from pytest_llmbench.scoring.opinions import Criteria, Doubt
from pytest_llmbench.scoring.reasoning import split_reasoning
from pytest_llmbench.scoring.trajectory import as_call, trajectory

Check = Callable[["Reply"], Score | float | bool]


@dataclass
class Scorecard:
    """What the checks of one trial have found so far.

    `consult` puts a question about a reply to a model. The `criteria` are known to apply before any check has run, and
    `deferred` checks wait for the judge. `readings` say how each answer was found, and whether it is unclear.
    """

    entries: list[tuple[Score, float]] = field(default_factory=list)
    fault: str | None = None
    unavailable: str | None = None
    parsed: list[object] = field(default_factory=list)
    consult: Callable[[Reply, Doubt | Criteria], Mapping[str, Any] | None] = lambda reply, question: None
    criteria: Sequence[str] = ()
    deferred: list[Callable[[], Score]] = field(default_factory=list)
    readings: list[tuple[Tier, bool]] = field(default_factory=list)

    def why_wrong(self, error: BaseException) -> str | None:
        """What the exception says of the reply. None if it is a fault of the check."""
        if isinstance(error, AssertionError):
            return clip(str(error).partition("\n +")[0], 300) or "an assertion failed"
        if is_the_replys_fault(error, lambda value: isinstance(value, Reply), self.parsed):
            return f"reading the reply failed: {type(error).__name__}: {clip(str(error), 300)}"
        return None


GRADING: ContextVar[Scorecard | None] = ContextVar("grading", default=None)
"""That of the trial in hand, so that a guess at a part of its reply is still flagged."""


class _Deferred(Score):
    """The judge is asked when this is first looked at, so that one request serves all the criteria before that."""

    def __init__(self, score: Callable[[], Score]) -> None:
        object.__setattr__(self, "_score", score)

    def __getattribute__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_score")(), name)


class Reply(str):
    """The model's answer, without its reasoning. It is a `str`, so `"x" in reply` works."""

    completion: Completion
    reasoning: str
    _card: Scorecard
    _exchanges: Sequence[tuple[Prompt, Completion]]

    def __new__(
        cls,
        source: str | Completion,
        card: Scorecard | None = None,
        exchanges: Sequence[tuple[Prompt, Completion]] = (),
    ) -> Reply:
        """`exchanges` are the turns of its trial, up to this one."""
        completion = Completion(source) if isinstance(source, str) else source
        text, reasoning = split_reasoning(completion.content)
        reply = super().__new__(cls, text)
        reply.completion = completion
        reply.reasoning = "\n".join(filter(None, [completion.reasoning, reasoning]))
        reply._card, reply._exchanges = card or Scorecard(), exchanges
        return reply

    @property
    def text(self) -> str:
        return str(self)

    @property
    def tool_calls(self) -> tuple[Call, ...]:
        """Of an episode, all that were made in it."""
        episode = self.completion.episode
        return tuple(as_call(step) for step in episode.steps if step.name) if episode else self.completion.tool_calls

    @functools.cached_property
    def steps(self) -> tuple[Step, ...]:
        """Each tool call of the trial so far, with its result, and each message that called none."""
        steps = trajectory(self._exchanges or [(Prompt(), self.completion)])
        self._card.parsed += [step.arguments for step in steps if isinstance(step.arguments, dict)]
        return steps

    @property
    def calls(self) -> tuple[Step, ...]:
        """The steps that are tool calls."""
        return tuple(step for step in self.steps if step.name)

    @functools.cached_property
    def state(self) -> Any:
        """What a world or an application ended in."""
        state = self.completion.episode and self.completion.episode.state
        self._card.parsed += [state] * isinstance(state, dict | list)
        return state

    @property
    def documents(self) -> tuple[Document, ...]:
        return (self.completion.episode and self.completion.episode.documents) or ()

    @property
    def question(self) -> str:
        """What the user has said, up to this reply."""
        messages = self._exchanges[-1][0].messages if self._exchanges else ()
        return "\n".join(text_of(message) for message in messages if message["role"] == "user")

    @property
    def with_calls(self) -> str:
        """The text, and each tool call on a line of its own."""
        return "\n".join(filter(None, [self.text, *(f"{call.name}({call.arguments})" for call in self.tool_calls)]))

    @property
    def is_empty(self) -> bool:
        return not self and not self.tool_calls

    @property
    def can_be_graded(self) -> bool:
        own, episode = self.completion, self.completion.episode
        if own.truncated or own.refusal or own.rejected or (episode and (episode.step_limit or episode.error)):
            return False
        return not self.is_empty or bool(self.documents)

    def json(self) -> Any:
        """The reply's JSON value. Without one the case scores 0, as after a failed `assert`."""
        try:
            value = plain(find_json(self.text))
        except NoJSON as missing:
            raise AssertionError(str(missing)) from None
        self._card.parsed += [value] * isinstance(value, dict | list)
        return value

    def check(self, evaluator: Check | Score | float, weight: float = 1, name: str | None = None) -> Score:
        """Record a score, and never raise: a broken evaluator makes the case an error when it ends."""
        if not (criteria := getattr(evaluator, "criteria", ())):
            return self._check(evaluator, weight, name)
        self._rulings.update({text: None for text in criteria if text not in self._rulings})
        self._card.deferred.append(score := functools.cache(functools.partial(self._check, evaluator, weight, name)))
        return _Deferred(score)

    @functools.cached_property
    def _rulings(self) -> dict[str, Mapping[str, Any] | None]:
        return dict.fromkeys(self._card.criteria)

    def _ruling(self, criterion: str) -> Mapping[str, Any] | None:
        if self._rulings.setdefault(criterion, None) is None:
            open_ = tuple(text for text, ruling in self._rulings.items() if ruling is None)
            self._rulings.update(self._card.consult(self, Criteria(open_)) or {})
        return self._rulings[criterion]

    def _check(self, evaluator: Check | Score | float, weight: float, name: str | None) -> Score:
        try:
            if isinstance(evaluator, str) or (isinstance(evaluator, type) and hasattr(evaluator, "evaluate")):
                raise TypeError("give an evaluator with its arguments, as in reply.check(Equals('yes'))")
            score = apply(evaluator, self) if callable(evaluator) else _as_score(evaluator, "the check")
            score = with_name(score, None if name is None else checked_name(name))
            self._card.entries.append((score, checked_weight(weight)))
        except Unavailable as missing:
            self._card.unavailable = str(missing)
            return Score(0, str(missing))
        except Exception as error:
            self._card.fault = f"the check {_name(evaluator)} is broken: {type(error).__name__}: {error}"
            return Score(0, self._card.fault)
        return score


def apply(evaluator: Check, reply: Reply) -> Score:
    """Any function from a reply to a score, a number or a boolean is an evaluator."""
    try:
        outcome = evaluator(reply)
    except Exception as error:
        if (why := reply._card.why_wrong(error)) is None:
            raise
        return Score(0, f"{_name(evaluator)}: {why}")
    return _as_score(outcome, _name(evaluator))


def _as_score(outcome: Score | float, giver: str) -> Score:
    return outcome if isinstance(outcome, Score) else Score(outcome, f"{giver} gave {outcome!r}")


def _name(evaluator: object) -> str:
    return getattr(evaluator, "__name__", type(evaluator).__name__)
