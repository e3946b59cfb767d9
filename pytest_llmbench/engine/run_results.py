"""A run's results: what was planned, what has come in, and their copy in the store."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import attrgetter

from pytest_llmbench.analysis.missing import is_unnamed
from pytest_llmbench.analysis.selection import Selection
from pytest_llmbench.display import plural
from pytest_llmbench.engine.earlier import by_todays_formulas, selection_of
from pytest_llmbench.engine.modes import joined, selects_the_same
from pytest_llmbench.engine.plan import Plan
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.codec import to_data
from pytest_llmbench.records.result import Result
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.records.settings import CALLABLE
from pytest_llmbench.records.trial import Trial, TrialId

_SAVE_EVERY_S = 2


class RunResults:
    """Replies are saved by the dispatcher as they arrive. Results can be had from them again, so they go in batches.

    `planned` holds this command's trials, by item. A resumed run may have more.
    """

    def __init__(self, store: Store, run: RunRecord, resumed: RunRecord | None) -> None:
        self._store, self.run, self._resumed = store, run, resumed
        self.planned: Mapping[str, Trial] = {}
        self._trials: list[TrialId] = []
        self._results: dict[TrialId, Result] = {}
        self._unsaved: list[Result] = []
        self._is_narrowed = False
        """Whether the store may hold results that are no longer the run's."""
        self._saved_at, self._saving = time.monotonic(), threading.RLock()
        self._stored = store.results(resumed.id) if resumed else []
        self._at_stake = {result.id: result for result in self._stored if not result.is_missing}
        """Until they have been kept as a run of their own."""
        self._earlier = resumed and (store.last_used(resumed.id), store.unrun(resumed, self._stored))

    def open(self, plan: Plan, git_commit: str | None) -> None:
        self.planned, self._trials = plan.trials, [trial.id for trial in plan.trials.values()]
        notes = [*self.run.notes, *plan.notes]
        self.run = replace(self.run, git_commit=git_commit, selection=to_data(plan.selection), notes=notes)
        if self._resumed and self._resumed.dropped and not selects_the_same(self.run, self._resumed):
            raise UserError(
                f"run {self._resumed.id} is a race, and resumes only with the same models and cases; for others, "
                "start a new run with --llm-reuse"
            )
        if self._resumed and (self._resumed.was_widened or not selects_the_same(self.run, self._resumed)):
            self._keep_the_rest(self._resumed)
        self.run = replace(self.run, planned=len(self._trials))
        own = {trial.id for trial in plan.trials.values()}
        if any(trial not in own and trial not in self._results for trial in self._at_stake):
            self._keep_the_earlier_state()
        kept = [*(result for result in self._stored if result.id in own), *self._results.values()]
        self._store.save_run(self.run, kept * self.has_other_trials, replacing=self.has_other_trials, plan=self._trials)

    def _keep_the_earlier_state(self) -> None:
        """Before a resume changes or drops any result that the run had."""
        assert self._resumed and self._earlier
        (used_at, unrun), self._at_stake = self._earlier, {}
        copy = replace(self._resumed, id=f"{self._resumed.id[:15]}-{secrets.token_hex(2)}", is_earlier_state=True)
        self._store.save_run(copy, self._stored, plan=[*(each.id for each in self._stored), *unrun], used_at=used_at)
        note = f"a resume changed some results, so the run as it was before is kept as run {copy.id}"
        self.run = replace(self.run, notes=[*self.run.notes, note])

    def _keep_the_rest(self, earlier: RunRecord) -> None:
        """A resume with another selection adds to the stored run, and takes nothing away from it."""
        own, stored = set(self._trials), self._stored
        self._results = {result.id: by_todays_formulas(result) for result in stored if result.id not in own}
        unrun = [trial for trial in self._store.unrun(earlier, stored) if trial not in own]
        # What a model said under other settings is no result of it as it is now.
        changed = _changed_models(earlier, self.run)
        stale = {trial: None for trial, result in self._results.items() if result.model in changed}
        # Nor is what an application did, whose code may have been edited since.
        if episodes := [trial for trial, result in self._results.items() if _is_of_an_episode(result, earlier)]:
            note = (
                f"{plural(len(episodes), 'trial')} of applications or worlds were not selected, and so have no result "
                f"with today's code; pytest --llm-resume={earlier.id} runs them on their stored model calls"
            )
            self.run = replace(self.run, latest_notes=[note])
        stale |= dict.fromkeys(episodes)
        unrun += stale
        self._results = {trial: result for trial, result in self._results.items() if trial not in stale}
        if selects_the_same(self.run, earlier):  # so it has every trial that format 1 only counted
            unrun = [trial for trial in unrun if not is_unnamed(trial)]
        if self._results or unrun:
            self._trials += [*self._results, *unrun]
            self.run = joined(self.run, earlier, len(self._trials))

    @property
    def has_other_trials(self) -> bool:
        return len(self._trials) > len(self.planned)

    @property
    def selection(self) -> Selection:
        return selection_of(vars(self.run))

    def add(self, result: Result) -> None:
        if (old := self._at_stake.get(result.id)) and _outcome(old) != _outcome(result):
            self._keep_the_earlier_state()
        with self._saving:
            self._results[result.id] = result
            self._unsaved.append(result)
            if time.monotonic() - self._saved_at > _SAVE_EVERY_S:
                self._save()
            elif len(self._unsaved) == 1:  # the next may be long in coming, and the dashboard follows the store
                (timer := threading.Timer(_SAVE_EVERY_S / 2, self._save_if_it_can)).daemon = True
                timer.start()

    def keep_only(self, is_kept: Callable[..., bool]) -> None:
        """Takes all other trials out of the plan. `is_kept` gets the parts of a trial's id."""
        if not all(is_kept(*trial) for trial in self._at_stake):
            self._keep_the_earlier_state()
        with self._saving:
            self._results = {trial: result for trial, result in self._results.items() if is_kept(*trial)}
            self._trials, self._unsaved = [trial for trial in self._trials if is_kept(*trial)], []
            self.run, self._is_narrowed = replace(self.run, planned=len(self._trials)), True

    def results(self) -> list[Result]:
        return sorted(self._results.values(), key=lambda result: result.position)

    def unrun(self) -> list[TrialId]:
        return [trial for trial in self._trials if trial not in self._results]

    def close(self, run: RunRecord) -> None:
        with self._saving:
            self.run = run
            self._is_narrowed |= bool(self._resumed) and not self.unrun()
            self._save()

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        if self._is_narrowed:
            self._store.save_run(self.run, self._results.values(), replacing=True, plan=self._trials)
        else:
            self._store.save_run(self.run, self._unsaved)
        self._unsaved, self._is_narrowed = [], False

    def _save_if_it_can(self) -> None:
        """A failure is left for the next save to report."""
        with self._saving, contextlib.suppress(UserError):
            if self._unsaved:
                self._save()


_outcome = attrgetter("status", "score", "fingerprint", "keys")


def _is_of_an_episode(result: Result, run: RunRecord) -> bool:
    functions = (m["name"] for m in run.settings["models"] if m["provider"]["endpoint"].startswith(CALLABLE))
    return result.steps is not None or result.model in functions


def _changed_models(earlier: RunRecord, run: RunRecord) -> set[str]:
    """A higher cap is given to ask again for the replies that were cut off, and changes no other."""
    then, now = (
        {
            m["name"]: (
                m["id"],
                m["provider"]["endpoint"],
                m["params"],
                m["system"],
                m.get("callable"),
                (m.get("prompt") or {}).get("template"),
            )
            for m in each.settings["models"]
        }
        for each in (earlier, run)
    )
    return {name for name in now if then.get(name, now[name]) != now[name]}
