"""The state of each run, as the dashboard shows it."""

import hashlib
from typing import Any

from pytest_llmbench.dashboard.processes import Conflict, Processes
from pytest_llmbench.dashboard.views import Views
from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.project import Project
from pytest_llmbench.records.run import RunRecord


class Runs:
    def __init__(self, project: Project) -> None:
        self.store = Store(project.store)
        self.processes, self.views = Processes(project.root, self.store), Views(self.store)

    def stamp(self, run_id: str = "") -> str:
        """It changes whenever a page about this run, or about all runs, would."""
        used = {each: at for each, at in self.store.last_uses().items() if run_id in ("", each)}
        running = [each for each in used if self.processes.is_running(each)]
        output = self.processes.output(run_id) if used and run_id else ""
        return hashlib.sha256(ascii([used, running, output, self.views.marked_at]).encode()).hexdigest()[:16]

    def history(self) -> list[dict[str, Any]]:
        """The newest first."""
        return [self._described(run) for run in sorted(self.store.runs(), key=lambda run: run.started_at, reverse=True)]

    def _described(self, run: RunRecord) -> dict[str, Any]:
        if self.processes.is_running(run.id):
            status = "running"
        else:  # it may have ended since it was read
            status = self.store.state_of(run := self.store.find(run.id))
        plain = ("id", "name", "started_at", "planned", "spent", "gate", "command")
        return {name: getattr(run, name) for name in plain} | {
            "status": "failed" if status == "created" and self.processes.output(run.id) else status,
            "models": run.model_names or run.options.get("llm_models", "").split(","),
            "figures": [] if run.is_draft else self.views.figures(run),
            "skill": run.options.get("llm_skill"),
        }

    def status(self, name: str) -> dict[str, Any]:
        """`failed` means that pytest refused to start it. `output` is the end of what pytest printed."""
        described = self._described(run := self.store.find(name))
        is_running = described["status"] == "running"
        return described | {
            # The errors that a resume starts with are what it has yet to do.
            "done": self.store.count_results(run.id, with_errors=not is_running),
            "can_cancel": is_running,
            "was_refused": described["status"] == "failed" or self.processes.was_refused(run.id),
            "budget": run.settings.get("budget"),
            "output": self.processes.output(run.id),
        }

    def start(self, name: str, budget: float | None = None) -> None:
        if (run := self.store.find(name)).complete:
            raise Conflict(f"run {run.id} is complete already")
        self.processes.start(run.id, budget)

    def delete(self, name: str) -> None:
        run = self.store.find(name)
        if self.processes.is_running(run.id) or self.processes.is_running(run.replies_of):
            raise Conflict(f"run {run.id} is still going; cancel it first")
        for other in self.store.runs():
            if other.options.get("llm_baseline") == run.id and not other.complete:
                raise Conflict(
                    f"it is the baseline of run {other.id}, which is not complete; finish or delete that first"
                )
        self.store.delete([run.id])

    def close(self) -> None:
        self.processes.close()
        self.store.close()
