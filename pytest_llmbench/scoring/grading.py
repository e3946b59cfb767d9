"""Grading one trial: the replies that it gets, and what its checks make of them."""

import contextlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from pytest_llmbench.display import clip
from pytest_llmbench.errors import Unavailable
from pytest_llmbench.records.completion import NoReply, Reason, Response, or_its_failure
from pytest_llmbench.records.prompt import Prompt
from pytest_llmbench.records.result import CheckScore, Judgement, Result, total
from pytest_llmbench.records.score import Score, Tier, weighted_mean
from pytest_llmbench.records.settings import Standards
from pytest_llmbench.records.trial import Trial
from pytest_llmbench.scoring import status
from pytest_llmbench.scoring.evaluators.composite import wanted_labels
from pytest_llmbench.scoring.opinions import Criteria, Doubt
from pytest_llmbench.scoring.reply import GRADING, Check, Reply, Scorecard

DEFAULT_THRESHOLD = 0.99
_TIERS = get_args(Tier)
Consult = Callable[[int, Reply, Doubt | Criteria], Judgement | NoReply | None]
"""Puts a question about the reply of this turn to a model. None if there is nobody to ask."""


class CaseOver(BaseException):
    """The result is known without the checks. Not an Exception, so that a case's own handlers let it through."""


class Grader:
    """`checks` are applied besides those that the case's body applies. `threshold` is the case's own, if it has one."""

    def __init__(
        self,
        trial: Trial,
        checks: Sequence[tuple[Check, float]],
        threshold: float | None,
        ask: Callable[[Prompt], Response],
        standards: Standards,
        consult: Consult,
        criteria: Sequence[str],
    ) -> None:
        self._trial, self._checks, self._ask, self._has_own_threshold = trial, checks, ask, threshold is not None
        self.threshold = threshold or (standards.pass_threshold if trial.task_type else DEFAULT_THRESHOLD)
        self.may_pass = True
        self._consult, self._opinions = consult, dict[str, Judgement]()
        self.card = Scorecard(consult=self._opinion, criteria=criteria)
        GRADING.set(self.card)
        self.prompts: list[Prompt] = []
        self.replies: list[Reply] = []
        self.early_result: Result | None = None

    def send(self, prompt: Prompt) -> Reply:
        """Raises CaseOver, and sets `early_result`, if there is no reply or it cannot be graded."""
        self.prompts.append(prompt)
        if isinstance(response := or_its_failure(self._ask(prompt)), NoReply):
            self.early_result = status.unscored(self._trial, response)
            raise CaseOver
        exchanges = list(zip(self.prompts, [*(each.completion for each in self.replies), response], strict=False))
        self.replies.append(reply := Reply(response, self.card, exchanges))
        if not reply.can_be_graded:
            self.early_result = self.early_result or status.forfeited(self._trial, reply, prompt)
        if self.early_result:
            raise CaseOver
        return reply

    def _opinion(self, reply: Reply, question: Doubt | Criteria) -> Mapping[str, Any] | None:
        """A read-back that fails leaves the guess. Criteria have nothing to fall back on, so that ends the case."""
        turn = next((number for number, each in enumerate(self.replies) if each is reply), None)
        not_whole = NoReply("the judge reads a whole reply; give Judged the reply itself, and not a text made from it")
        outcome = not_whole if turn is None else self._consult(turn, reply, question)
        is_optional = isinstance(question, Doubt)
        if isinstance(outcome, dict):
            field = "read_back" if is_optional else "criteria"
            self._opinions[field] = _together(self._opinions.get(field), outcome)
            if outcome["verdict"] or is_optional:
                return outcome["verdict"]
            outcome = NoReply(f"the judge failed: {outcome['error']}")
        if is_optional and not (outcome and outcome.ends_the_run):
            return None
        why = outcome or NoReply("only a judge can score a criterion; name one with --llm-judge=MODEL")
        self.early_result = status.unscored(self._trial, why)
        raise CaseOver

    def result(self, error: BaseException | None) -> Result:
        """`error` is what the case's body raised; it means a wrong answer, or a fault of the case."""
        with contextlib.suppress(CaseOver):
            for check, weight in self._checks if self.replies and not self.early_result else ():
                self.replies[-1].check(check, weight)
            for score in () if self.early_result else self.card.deferred:
                score()
        GRADING.set(None)
        result = self._with_labels(self.early_result) if self.early_result else self._scored(error)
        asked: dict[str, Any] = self._opinions
        return result.but(**asked) if asked else result

    def _scored(self, error: BaseException | None) -> Result:
        why_wrong = self.card.why_wrong(error) if error else None
        if obstacle := self._obstacle(None if why_wrong else error):
            return status.unscored(self._trial, obstacle)
        entries = self.card.entries
        score = weighted_mean(entries) if entries else Score(1, "all assertions hold")
        if why_wrong:
            score = replace(score, value=0, detail="; ".join([why_wrong, *([] if score else [score.detail])]))
        self.may_pass = not error and (self._has_own_threshold or not score.has_wrong_field)
        parts, episode = entries[:50] if len(entries) > 1 else [], self.replies[-1].completion.episode
        named: dict[str, list[float]] = {}
        for name, value in score.named:
            named.setdefault(name, []).append(value)
        result = status.scored(
            self._trial,
            score.value,
            self.threshold,
            self.may_pass,
            detail=score.detail[:2000],
            extracted=score.extracted and score.extracted[:2000],
            metrics={**(episode.metrics if episode else {}), **score.metrics} or None,
            checks=tuple(
                CheckScore(score=each.value, weight=weight, detail=each.detail[:300]) for each, weight in parts
            ),
            named_checks={name: fmean(values) for name, values in named.items()} or None,
            labels=tuple(score.labels),
            steps_at_fault=tuple(score.steps_at_fault),
            reading=max((tier for tier, _ in self.card.readings), key=_TIERS.index, default=None),
            unclear=any(is_unclear for _, is_unclear in self.card.readings),
        )
        return result if result.labels else self._with_labels(result)

    def _with_labels(self, result: Result) -> Result:
        """A reply that its checks could make nothing of has picked no label."""
        labels = (
            [label for check, _ in self._checks for label in wanted_labels(check)] if result.score is not None else []
        )
        return result.but(labels=tuple(labels)) if labels else result

    def _obstacle(self, fault: BaseException | None) -> NoReply | None:
        if isinstance(fault, Unavailable) or self.card.unavailable:
            return NoReply(self.card.unavailable or str(fault), Reason.UNSUPPORTED)
        if self.card.fault:
            return NoReply(clip(self.card.fault, 500))
        if fault:
            frame = traceback.extract_tb(fault.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            return NoReply(f"the case raised {type(fault).__name__}: {clip(str(fault), 300)} ({place})")
        return None if self.replies else NoReply("the case asked the model nothing")


def _together(earlier: Judgement | None, later: Judgement) -> Judgement:
    if earlier is None or set(later["keys"]) <= set(earlier["keys"]):
        return earlier or later
    merged = later.copy()
    merged["attempts"] += earlier["attempts"]
    merged["cost"], merged["keys"] = total([earlier["cost"], later["cost"]]), earlier["keys"] + later["keys"]
    merged["verdict"] = {**(earlier["verdict"] or {}), **(later["verdict"] or {})} or None
    return merged
