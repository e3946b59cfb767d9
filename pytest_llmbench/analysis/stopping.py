"""Deciding, as results come in, that the rest of the run is not needed."""

import random
from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from pytest_llmbench.analysis.baseline import Pairing
from pytest_llmbench.analysis.betting import SHARE_OF_ALPHA, Bet
from pytest_llmbench.analysis.intervals import ALPHA
from pytest_llmbench.analysis.missing import Span, span_of
from pytest_llmbench.analysis.paired import Rules
from pytest_llmbench.analysis.selection import Selection
from pytest_llmbench.analysis.summary import Question
from pytest_llmbench.records.result import Result, by_model
from pytest_llmbench.records.settings import LOGGED
from pytest_llmbench.records.trial import Trial, TrialId


def random_order(cases: Iterable[str], seed: int) -> list[str]:
    """The same on every Python version and worker, since `random()` is the one method that is promised to be."""
    draw = random.Random(seed).random
    return sorted(sorted(set(cases)), key=lambda _: draw())


class _Duel:
    """The four bets that settle one paired comparison."""

    def __init__(self, rules: Rules) -> None:
        alpha = rules.alpha * SHARE_OF_ALPHA / 2
        self.better, self.worse = Bet(0, alpha), Bet(0, alpha)
        self.not_much_worse, self.not_much_better = Bet(-rules.margin, alpha), Bet(-rules.margin, alpha)

    def add(self, a: Span | None, b: Span | None) -> None:
        """Each bet takes a missing result at its worst."""
        if a and b and not (a.was_skipped and b.was_skipped):
            for bet in (self.better, self.not_much_worse):
                bet.add(a.low - b.high)
            for bet in (self.worse, self.not_much_better):
                bet.add(b.low - a.high)

    @property
    def is_settled(self) -> bool:
        return self.better.is_won or self.worse.is_won or (self.not_much_worse.is_won and self.not_much_better.is_won)


class InOrder:
    """Hands whole cases over in the planned order, since the quickest replies are no fair sample."""

    def __init__(self, plan: Sequence[Trial]) -> None:
        self._awaited: dict[str, Counter[str]] = {}
        for trial in sorted(plan, key=lambda trial: trial.position):
            self._awaited.setdefault(trial.case, Counter())[trial.model] += 1
        self._order = deque(self._awaited)
        self._vital = {trial.case for trial in plan if trial.must_pass}
        self._arrived: dict[str, dict[TrialId, Result]] = {}
        self.counted: set[str] = set()

    def add(self, result: Result, without: Container[str] = ()) -> Iterator[dict[str, list[Result]]]:
        """The cases that are whole now, each by model. It does not wait for the models that it is to go `without`."""
        self._arrived.setdefault(result.case, {})[result.id] = result
        while self._order:
            case = self._order[0]
            results = by_model(each for each in self._arrived.get(case, {}).values() if each.model not in without)
            if any(len(results.get(model, ())) < n for model, n in self._awaited[case].items() if model not in without):
                return
            self.counted.add(self._order.popleft())
            self._arrived.pop(case, None)
            yield results

    @property
    def may_stop(self) -> bool:
        """Cases are left, and none of them is `must_pass`."""
        return bool(self._order) and self._vital <= self.counted


class Watcher:
    """With a gate it waits for the gate to be settled, and otherwise for every pair of models."""

    def __init__(self, plan: Sequence[Trial], question: Question, selection: Selection | None = None) -> None:
        self._question, self._cases = question, InOrder(plan)
        self.counted = self._cases.counted
        models = list(by_model(plan))
        rivals = [model for model in models if model != LOGGED.name]
        self._pairs = {pair: _Duel(question.pair_rules(len(rivals))) for pair in combinations(rivals, 2)}
        self._pairing = question.baseline and Pairing(question.baseline, plan, selection or Selection(), is_whole=True)
        self._drops = {model: _Duel(question.baseline_rules(models)) for model in models if self._pairing}
        alpha, least = ALPHA / 2 / len(models), question.min_score
        self._floors = {} if least is None else {m: (Bet(least, alpha, 0), Bet(1 - least, alpha, 0)) for m in models}
        self._totals = dict.fromkeys(models, 0.0)

    def add(self, result: Result) -> bool:
        """True once the question is settled, by the cases in `counted`."""
        for results in self._cases.add(result):
            self._count(results)
            if self._cases.may_stop and self._is_settled():
                return True
        return False

    def _count(self, results: Mapping[str, Sequence[Result]]) -> None:
        spans = {model: span_of(own) for model, own in results.items()}
        for (a, b), duel in self._pairs.items():
            duel.add(spans.get(a), spans.get(b))
        for model, own in results.items():
            span, before = spans[model], None
            if pairing := self._pairing:
                before = pairing.before(model, pairing.cases.get(own[0].case), own)
                self._drops[model].add(pairing.after(own), before)
            if self._floors and span and not (span.was_skipped and before and before.was_skipped):
                above, below = self._floors[model]
                above.add(span.low)
                below.add(1 - span.low)
                self._totals[model] += span.low - (self._question.min_score or 0)

    def _is_settled(self) -> bool:
        if not self._question.is_gated:
            return bool(self._pairs) and all(duel.is_settled for duel in self._pairs.values())
        # The gate goes by the mean so far, so a bet counts only while that mean is on its side.
        floors = [
            (above.is_won and self._totals[m] >= 0, below.is_won and self._totals[m] < 0)
            for m, (above, below) in self._floors.items()
        ]
        drops = [(duel.not_much_worse.is_won, duel.worse.is_won) for duel in self._drops.values()]
        # What the baseline has and the plan lacks, or the other way round, is in no sample of the paired cases.
        pairing = self._pairing
        is_a_sample = not pairing or (pairing.baseline.is_whole and pairing.is_mostly_the_same and not pairing.gone)
        if any(fails for _, fails in floors + drops):
            return True
        # The bets are on the score alone, so a gate that holds more than that can only fail early.
        limits = self._question.limits
        is_all = not (limits.checks or limits.ceilings or (pairing and pairing.baseline.tested_checks))
        return is_a_sample and is_all and all(passes for passes, _ in floors + drops)
