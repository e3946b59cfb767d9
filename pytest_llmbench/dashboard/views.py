"""Stored runs as reports, kept for as long as nothing changes. Every figure on every page comes from these."""

import functools
import threading
from dataclasses import dataclass
from typing import Any

from pytest_llmbench.engine.earlier import compare_runs
from pytest_llmbench.engine.marks import Marks, marks_beside, with_marks
from pytest_llmbench.engine.old_trials import old_trials
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.records.settings import Settings
from pytest_llmbench.reports.html import page
from pytest_llmbench.reports.html.details import Details, searchable
from pytest_llmbench.reports.report import Report
from pytest_llmbench.reports.stored import stored_report


@dataclass
class View:
    """Of a run as it is stored, or against another that is its `baseline` here."""

    report: Report
    baseline: str = ""

    @functools.cached_property
    def values(self) -> dict[str, Any]:
        """For the templates."""
        return page.context(self.report)

    @functools.cached_property
    def details(self) -> Details:
        drift, store = self.report.summary.drift, self.report.store
        old = old_trials(drift, self.baseline, store, store.folder) if self.baseline and drift else None
        return page.details_of(store, self.report.run, old)

    @functools.cached_property
    def texts(self) -> dict[str, str]:
        return {case: searchable(self.details.of(results)) for case, results in self.values["cases"].items()}


class Views:
    def __init__(self, store: Store) -> None:
        self._store, self._marks_file, self._lock = store, marks_beside(store), threading.Lock()
        self._view = functools.lru_cache(maxsize=3)(self._fresh_view)
        self._figures = functools.lru_cache(maxsize=1024)(self._fresh_figures)
        self._marks = functools.lru_cache(maxsize=1)(lambda _: Marks.of(self._marks_file.parent))

    @property
    def marked_at(self) -> float:
        return self._marks_file.stat().st_mtime if self._marks_file.exists() else 0

    def of(self, name: str, baseline: str = "") -> View:
        ids = [self._store.find(each).id for each in (name, baseline) if each]
        with self._lock:  # requests that come together share the work
            return self._view((*map(self._store.last_used, ids), self.marked_at), *ids)

    def _fresh_view(self, _changed: object, run_id: str, baseline: str = "") -> View:
        if not baseline:
            return View(stored_report(self._store, run_id))
        run = self._store.find(run_id)
        summary = compare_runs(baseline, run_id, self._store.folder, run.settings.get("margin", Settings.margin))[2]
        return View(Report(run, summary, self._store), baseline)

    def figures(self, run: RunRecord) -> list[dict[str, Any]]:
        return self._figures(run.id, self._store.last_used(run.id), self.marked_at)

    def _fresh_figures(self, run_id: str, _used_at: float, marked_at: float) -> list[dict[str, Any]]:
        """A complete run has kept them. Unless marks bear on it, that spares a list from reading its results."""
        run, marks = self._store.find(run_id), self._marks(marked_at)
        if run.complete and run.figures and not any(model.get("marked") for model in run.figures):
            touched = (
                with_marks(self._store.results(run.id, marks.by_case), self._store, run, marks) if marks.by_case else []
            )
            if not any(result.mark for result in touched):
                return run.figures
        return self.of(run_id).report.summary.headline_figures
