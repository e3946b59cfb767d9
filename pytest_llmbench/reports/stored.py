"""A stored run, read back as a report."""

import contextlib
from dataclasses import replace

from pytest_llmbench.analysis.baseline import Baseline
from pytest_llmbench.analysis.drift import Drift
from pytest_llmbench.analysis.gate import Gate
from pytest_llmbench.analysis.selection import Extent
from pytest_llmbench.analysis.summary import Question, summarise
from pytest_llmbench.engine.earlier import read_earlier, selection_of
from pytest_llmbench.engine.marks import marks_beside, with_marks
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.codec import from_data
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.records.settings import Settings
from pytest_llmbench.reports.report import Report


def stored_report(store: Store, name: str) -> Report:
    run = store.find(name)
    as_stored = store.results(run.id)
    results, settings = with_marks(as_stored, store, run), from_data(Settings, run.settings)
    least = (
        float(run.options["llm_min_score"]) if "llm_min_score" in run.options else settings.limits.floors.get("score")
    )
    is_watched = bool(run.options.get("llm_stop_early") or run.options.get("llm_race"))
    question = Question(
        run.model_names,
        settings.margin,
        least if run.gate else None,
        None,
        is_watched,
        settings.standards,
        settings.limits,
    )
    extent = Extent(store.unrun(run, results), bool(run.stopped_early), selection_of(vars(run)), run.dropped)
    gate, drift = from_data(Gate, run.gate) if run.gate else None, from_data(Drift, run.drift) if run.drift else None
    if gate and any(now.marked != then.marked for now, then in zip(results, as_stored, strict=True)):
        baseline = drift and _baseline_as_it_was(run, drift, store)
        drift = summarise(results, replace(question, baseline=baseline), extent).drift if baseline else drift
        what = "the gate and the changes since the baseline were" if drift and not baseline else "the gate was"
        note = f"{what} decided with other marks; pytest --llm-rescore={run.id} decides it again"
        run = replace(run, latest_notes=[*run.latest_notes, note])
    return Report(run, replace(summarise(results, question, extent), gate=gate, drift=drift), store)


def _baseline_as_it_was(run: RunRecord, drift: Drift, store: Store) -> Baseline | None:
    """None if it has been deleted or overwritten since."""
    with contextlib.suppress(UserError):
        found = read_earlier(run.options["llm_baseline"], store.folder, marks_beside(store).parent, lambda _: False)
        return found if found.run_id == drift.baseline_run else None
    return None
