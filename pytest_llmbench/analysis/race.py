"""Dropping each model as soon as it is measurably not the best.

Each has one bet against it: that on the next case it scores less than the rival that has led so far. For the model
that is truly the best that bet is never favourable, whichever rival is chosen, so its error rate need not be shared
among the rivals.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

from pytest_llmbench.analysis.betting import Bet
from pytest_llmbench.analysis.intervals import ALPHA
from pytest_llmbench.analysis.missing import span_of
from pytest_llmbench.analysis.stopping import InOrder
from pytest_llmbench.records.result import Result, by_model
from pytest_llmbench.records.settings import LOGGED
from pytest_llmbench.records.trial import Trial


class Race:
    """`last_places` has the models that were dropped, each with the position of the last result that counts."""

    def __init__(self, plan: Sequence[Trial]) -> None:
        self._cases = InOrder(plan)
        self.counted = self._cases.counted
        models = [model for model in by_model(plan) if model != LOGGED.name]
        # Two models get the two sides of the usual test.
        self._bets = {model: Bet(0, ALPHA * (1 - 1 / max(len(models), 2))) for model in models}
        self._totals = dict.fromkeys(models, 0.0)
        self.last_places: dict[str, int] = {}

    def add(self, result: Result) -> bool:
        """True once one model is left, by the cases in `counted`."""
        for results in self._cases.add(result, without=self.last_places):
            self._count(results)
            losers = [model for model, bet in self._bets.items() if bet.is_won]
            if not (losers and results and self._cases.may_stop):
                continue
            if len(losers) == len(self._bets):
                losers.remove(max(losers, key=self._totals.__getitem__))
            for model in losers:
                del self._bets[model]
                self.last_places[model] = max(each.position for own in results.values() for each in own)
            if len(self._bets) == 1:
                return True
        return False

    def _count(self, results: Mapping[str, Sequence[Result]]) -> None:
        """A missing result is taken at its best for its own model, and at its worst for a rival."""
        spans = {model: span for model in self._bets if (span := span_of(results.get(model, ())))}
        for model, span in spans.items():
            rivals = {rival: self._totals[rival] for rival in spans if rival != model}
            if leaders := [spans[rival].low for rival, total in rivals.items() if total == max(rivals.values())]:
                self._bets[model].add(fmean(leaders) - span.high)
        for model, span in spans.items():
            self._totals[model] += span.low
