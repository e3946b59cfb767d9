"""A pytest process that runs no test, and answers the editor. Only pytest can load a project's own checks and types.

Each question is a method's name with its arguments, and each answer a value or a UserError, all pickled.
"""

import contextlib
import functools
import pickle
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any, BinaryIO

import pytest

from pytest_llmbench.cases.case import Case
from pytest_llmbench.cases.sample import try_reply
from pytest_llmbench.cases.yaml_cases import cases_in
from pytest_llmbench.cases.yaml_fields import read_examples
from pytest_llmbench.children import own_pipes
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.plugin.items import extensions_from
from pytest_llmbench.records.settings import Standards
from pytest_llmbench.scoring.tasks.expected import keys_of
from pytest_llmbench.scoring.tasks.types import BUILT_IN


class _Answers:
    def __init__(self, session: pytest.Session, folder: Path) -> None:
        self._root = session.config.rootpath
        self._extensions = extensions_from(session.gethookproxy(folder))
        self._last: tuple[object, Case, int] | None = None

    def types(self) -> dict[str, dict[str, bool]]:
        """The keys of each one's `expected`, and whether they are required."""
        keys = {name: keys_of(kind) for name, kind in {**BUILT_IN, **self._extensions.types}.items()}
        return {name: {key: key in required for key in known} for name, (known, required) in keys.items()}

    def tried(
        self, document: Node, path: Path, stamp: object, reply: Node | None, standards: Standards
    ) -> dict[str, Any]:
        """The `document` has one case. Its rows are read again only if it, or the `stamp` of the files, is new."""
        if self._last is None or self._last[0] != (document, path, stamp):
            found = cases_in(document, path, self._root, self._extensions)
            self._last = (document, path, stamp), found[0].case, len(found)
        _, case, rows = self._last
        verdict = reply and try_reply(case, read_examples(Node([reply], "", 0), is_typed=False)[0], standards)
        return {"id": case.id, "rows": rows, "prompt": case.described()["prompt"], "verdict": verdict}


class _Plugin:
    def __init__(self, folder: Path, questions: BinaryIO, answers: BinaryIO) -> None:
        self._folder, self._ask, self._answers = folder, functools.partial(pickle.load, questions), answers

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None]:
        """Before any other plugin starts workers, or a run that the project's `addopts` ask for."""
        answers = _Answers(session, self._folder)
        with contextlib.suppress(EOFError):
            for name, arguments in iter(self._ask, None):
                try:
                    answer = getattr(answers, name)(*arguments)
                except UserError as error:
                    answer = error
                pickle.dump(answer, self._answers)
                self._answers.flush()
        pytest.exit("the editor has closed", 0)
        yield


def main() -> None:
    root, folder = sys.argv[1:]
    sys.path.insert(0, root)  # as `python -m pytest` does
    pytest.main([f"--rootdir={root}", folder], [_Plugin(Path(folder), *own_pipes())])
