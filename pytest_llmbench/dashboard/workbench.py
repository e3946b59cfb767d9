"""The editor's pytest process. It stays, since starting one for each key that is typed would be too slow."""

import contextlib
import pickle
import subprocess
import threading
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from pytest_llmbench.children import python_command
from pytest_llmbench.errors import UserError

_LONGEST_ANSWER_S = 120
_OUTPUT_SHOWN = 2000


class Workbench:
    def __init__(self, root: Path) -> None:
        self._root, self._lock = root, threading.Lock()
        self._open = contextlib.ExitStack()
        self._started_for: object = None

    def ask(self, folder: Path, code: object, question: str, *arguments: Any) -> Any:
        """The process has loaded the conftest.py files of one `folder`, so it is replaced when their `code` changes."""
        with self._lock:
            if self._started_for != (folder, code):
                self._start(folder)
                self._started_for = folder, code
            assert self._process.stdin and self._process.stdout
            (limit := threading.Timer(_LONGEST_ANSWER_S, self._process.kill)).start()
            try:
                pickle.dump((question, arguments), self._process.stdin)
                self._process.stdin.flush()
                answer = pickle.load(self._process.stdout)
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                self._output.seek(0)
                why = self._output.read()[-_OUTPUT_SHOWN:].decode(errors="replace").strip()
                self.close()
                raise UserError(f"pytest could not check the case: {why or 'it gave no answer'}") from None
            finally:
                limit.cancel()
        if isinstance(answer, UserError):
            raise answer
        return answer

    def _start(self, folder: Path) -> None:
        self.close()
        command = [*python_command("pytest_llmbench.plugin.workbench"), str(self._root), str(folder)]
        self._output = self._open.enter_context(TemporaryFile())  # noqa: SIM115 - the stack closes it
        self._process = self._open.enter_context(
            subprocess.Popen(
                command, cwd=self._root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._output
            )
        )
        self._open.callback(self._process.kill)

    def close(self) -> None:
        self._started_for = None
        with contextlib.suppress(BrokenPipeError):
            self._open.close()
