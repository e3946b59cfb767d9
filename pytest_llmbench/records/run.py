"""What is recorded about a run."""

from __future__ import annotations

import secrets
import subprocess
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Reuse:
    """Of a run's `replies`, how many were `reused`, from how many `runs`, the first of which began `since` then."""

    replies: int
    reused: int
    runs: int
    since: str | None
    saved: float | None


@dataclass(frozen=True)
class RunRecord:
    """`replies_of` is the run whose replies were scored: itself, unless this is a re-score.

    `options` and `paths` are what a resume takes over. `partial` marks a biased sample (`--lf`).
    A run that `was_widened` by a resume may hold results that its options do not select.
    A draft has been made in the dashboard, and never started. `figures` spare a list of runs from reading results.
    One that `is_earlier_state` is what a run held before a resume changed its results. `latest_notes` hold only
    for the last command that ran it. `dropped` names the models that a race stopped asking.
    """

    id: str
    started_at: str
    command: str
    replies_of: str
    seed: int = 0
    git_commit: str | None = None
    catalog_version: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    planned: int = 0
    complete: bool = False
    partial: bool = False
    spent: float | None = None
    notes: list[str] = field(default_factory=list)
    stopped_early: str | None = None
    gate: dict[str, Any] | None = None
    drift: dict[str, Any] | None = None
    name: str = ""
    is_draft: bool = False
    figures: list[dict[str, Any]] | None = None
    executive_summary: dict[str, str] | None = None
    was_widened: bool = False
    may_have_spent: float | None = None
    selection: dict[str, Any] | None = None
    reuse: Reuse | None = None
    is_earlier_state: bool = False
    latest_notes: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)

    @property
    def model_names(self) -> list[str]:
        return [model["name"] for model in self.settings.get("models", [])]


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(2)}"


def run_began(run_id: str) -> str:
    """Its id tells, also when the run itself has been deleted."""
    return datetime.strptime(run_id[:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC).isoformat()


def git_commit(folder: Path) -> str | None:
    try:
        git = subprocess.run(["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True, timeout=5)
    except (OSError, subprocess.SubprocessError):
        return None
    return git.stdout.strip() if git.returncode == 0 else None
