"""A stored run, read back as a report."""

from dataclasses import replace

from pytest_llmbench.analysis.drift import Drift
from pytest_llmbench.analysis.gate import Gate
from pytest_llmbench.analysis.selection import Extent
from pytest_llmbench.analysis.summary import Question, summarise
from pytest_llmbench.engine.marks import with_marks
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.records.codec import from_data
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
    summary = summarise(
        results, question, Extent(store.unrun(run, results), bool(run.stopped_early), dropped=run.dropped)
    )
    gate = from_data(Gate, run.gate) if run.gate else None
    if gate and any(now.marked != then.marked for now, then in zip(results, as_stored, strict=True)):
        note = f"the gate was decided with other marks; pytest --llm-rescore={run.id} decides it again"
        run = replace(run, latest_notes=[*run.latest_notes, note])
    return Report(run, replace(summary, gate=gate, drift=from_data(Drift, run.drift) if run.drift else None), store)
