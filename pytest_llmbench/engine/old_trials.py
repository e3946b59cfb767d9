"""The baseline's side of the cases that changed. A run keeps a copy, since a baseline may be overwritten or deleted."""

from dataclasses import dataclass
from pathlib import Path

from pytest_llmbench.analysis.drift import Drift
from pytest_llmbench.engine.earlier import read_earlier
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.records.codec import decode, encode
from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.result import Result


@dataclass(frozen=True)
class OldTrial:
    """`case` and `model` are the names that they have in the new run."""

    case: str
    model: str
    result: Result
    reply: Completion | None


def old_trials(drift: Drift, reference: str, store: Store, base: Path) -> list[OldTrial]:
    wanted: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for own in drift.models:
        for change in (*own.worse, *own.better):
            then = change.old_case or change.case, own.comparison.b
            wanted.setdefault(then, []).append((change.case, own.comparison.a))
    if not wanted:
        return []
    baseline = read_earlier(reference, store.folder, base, lambda result: (result.case, result.model) in wanted)
    return [
        OldTrial(*now, result, turns[-1] if (turns := baseline.replies.get(result.id)) else None)
        for result in baseline.results
        for now in wanted.get((result.case, result.model), ())
    ]


def keep_old_trials(store: Store, run_id: str, trials: list[OldTrial]) -> None:
    store.save_attachment(run_id, "baseline.json", encode(trials))


def kept_old_trials(store: Store, run_id: str) -> list[OldTrial]:
    return decode(list[OldTrial], store.attachment_text(run_id, "baseline.json") or "[]")
