"""The pytest processes behind runs. Starting a run is `pytest --llm-resume`, and cancelling it is Ctrl-C."""

import contextlib
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import psutil

from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import UserError

_GRACE_S = 10
_LOG_SHOWN = 4000


class Conflict(Exception):
    """The run is not in a state for this."""


class _Started(NamedTuple):
    process: subprocess.Popen[bytes]
    used_before: float


class Processes:
    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store
        self._started: dict[str, _Started] = {}
        self._lock = threading.Lock()

    def is_running(self, run_id: str) -> bool:
        """Also before a process of ours has claimed it, and while that writes its last words."""
        return self._is_ours(run_id) or self._store.is_running(run_id)

    def _is_ours(self, run_id: str) -> bool:
        return run_id in self._started and self._started[run_id].process.poll() is None

    def was_refused(self, run_id: str) -> bool:
        """Whether the last start ended before it had touched the run."""
        started = self._started.get(run_id)
        return bool(started and not self._is_ours(run_id) and started.used_before == self._store.last_used(run_id))

    def output(self, run_id: str) -> str:
        return self._store.attachment_text(run_id, "log")[-_LOG_SHOWN:]

    def start(self, run_id: str, budget: float | None) -> None:
        """The run's budget holds, unless a new one is given."""
        # With an -x in the project's addopts, every resume would stop at the same wrong reply.
        options = [f"--rootdir={self._root}", f"--llm-resume={run_id}", "-q", "--tb=line", "--maxfail=0"]
        options += [] if budget is None else [f"--llm-budget={budget}"]
        with self._lock:
            if self.is_running(run_id):
                raise Conflict(f"run {run_id} is running already")
            (path := self._store.attachment(run_id, "log")).parent.mkdir(exist_ok=True)
            with path.open("wb") as log:
                used_before = self._store.last_used(run_id)
                process = start_interruptible([sys.executable, "-m", "pytest", *options], self._root, log)
            self._started[run_id] = _Started(process, used_before)

    def cancel(self, run_id: str) -> None:
        """Whoever started it. All that has arrived is kept."""
        try:
            if (process := self._process_of(run_id)) is None:
                raise Conflict(f"run {run_id} is not running on this machine")
            interrupt(process)
            deadline = time.monotonic() + _GRACE_S
            while self.is_running(run_id) and time.monotonic() < deadline:
                time.sleep(0.05)
            if self.is_running(run_id):
                process.kill()
        except psutil.NoSuchProcess:
            pass
        except psutil.AccessDenied:
            raise UserError(f"run {run_id} belongs to another user, who alone can cancel it") from None
        if started := self._started.get(run_id):
            started.process.wait()
            if self.was_refused(run_id):  # it was only starting
                self._store.attachment(run_id, "log").unlink(missing_ok=True)
            self._started.pop(run_id, None)

    def _process_of(self, run_id: str) -> psutil.Process | None:
        if self._is_ours(run_id):
            return psutil.Process(self._started[run_id].process.pid)
        holder = self._store.holder_of(run_id)
        if holder is None or not psutil.pid_exists(holder[0]):
            return None
        # The id may be that of a process in a container, and mean another one here.
        process = psutil.Process(holder[0])
        return process if abs(process.create_time() - holder[1]) < 1 else None

    def close(self) -> None:
        for run_id in filter(self._is_ours, list(self._started)):
            with contextlib.suppress(Conflict):
                self.cancel(run_id)


def start_interruptible(command: Sequence[str], folder: Path, log: BinaryIO) -> subprocess.Popen[bytes]:
    """In a group of its own, which Ctrl-C in the dashboard's terminal does not reach."""
    flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
    return subprocess.Popen(command, cwd=folder, start_new_session=True, creationflags=flags, **pipes)


def interrupt(process: subprocess.Popen[bytes] | psutil.Process) -> None:
    """Windows can send another process no SIGINT. A run takes Ctrl-Break for the same."""
    process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT))
