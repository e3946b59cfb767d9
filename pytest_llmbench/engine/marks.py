"""People's verdicts on replies, in a file that is committed with the project. It is only ever added to."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import yaml

from pytest_llmbench.engine.store.store import Store
from pytest_llmbench.errors import Problems, UserError
from pytest_llmbench.inputs.files import read_text, shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.yaml_file import MAX_FILE_MB, parse_yaml, read_yaml
from pytest_llmbench.project import find_project
from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.prompt import Prompt
from pytest_llmbench.records.result import Mark, Result
from pytest_llmbench.records.run import RunRecord
from pytest_llmbench.scoring import status
from pytest_llmbench.scoring.reply import Reply

FILE = "llmbench-marks.yaml"
_HEADER = "# Verdicts from `llmbench mark`. Each holds for one reply to one case; of two, the later counts.\n"
_DIGEST_LENGTH = 16
_NOTES = ("why", "model", "run", "date", "begins")


@dataclass(frozen=True)
class Marks:
    by_case: Mapping[str, Mapping[str, Mark]] = field(default_factory=dict)

    @classmethod
    def of(cls, root: Path) -> "Marks":
        by_case: dict[str, dict[str, Mark]] = {}
        problems = Problems()
        for entry in _entries(root / FILE):
            with problems.gather():
                given = entry.fields(["case", "reply", "verdict", *_NOTES], required=["case", "reply", "verdict"])
                if len(reply := given["reply"].name()) != _DIGEST_LENGTH:
                    raise given["reply"].error("this is no digest that llmbench mark wrote")
                passed = given["verdict"].one_of(["pass", "fail"], "verdict") == "pass"
                why = given["why"].text() if "why" in given else ""
                by_case.setdefault(given["case"].name(), {})[reply] = Mark(
                    passed=passed, why=why, reply=reply, before={}
                )
        problems.raise_any()
        return cls(by_case)

    def find(self, case: str, first: Prompt, turns: Sequence[Completion]) -> Mark | None:
        return self.by_case[case].get(digest(first, turns)) if case in self.by_case else None


def _entries(path: Path) -> list[Node]:
    if (misnamed := path.with_suffix(".yml")).exists():
        raise UserError(f"{shown(misnamed)}: marks are read from {FILE} alone; move them there")
    if not path.exists() or (document := read_yaml(path)).is_blank:
        return []
    if not isinstance(document.value, list):
        raise document.error("expected a list of marks, each starting with '- case:'")
    return document.items()


def digest(first: Prompt, turns: Iterable[Completion]) -> str:
    """Of what was asked and all that was answered. The checks are no part of it, so a mark outlasts their edits."""
    answered = [[reply.with_calls, reply.state] for reply in map(Reply, turns)]
    return hashlib.sha256(json.dumps([first.messages, answered], sort_keys=True).encode()).hexdigest()[:_DIGEST_LENGTH]


def _stored(store: Store, run: RunRecord, result: Result) -> tuple[Prompt, list[Completion]]:
    return store.prompt(run.replies_of, result.keys[0]), [store.completion(run.replies_of, key) for key in result.keys]


def digest_of(store: Store, run: RunRecord, result: Result) -> str:
    return digest(*_stored(store, run, result))


def marks_beside(store: Store) -> Path:
    return find_project(store.folder.parent).root / FILE


def with_marks(results: Iterable[Result], store: Store, run: RunRecord, marks: Marks | None = None) -> list[Result]:
    """A stored run's results, with today's marks."""
    marks = marks or Marks.of(marks_beside(store).parent)
    return [
        status.marked(result, marks.find(result.case, *_stored(store, run, result)))
        if result.keys and (result.mark or result.case in marks.by_case)
        else result
        for result in results
    ]


def add_mark(store: Store, run: RunRecord, result: Result, passed: bool, why: str) -> Path:
    if result.score is None or result.status == "error" or not result.keys or result.skill:
        raise UserError(
            f"{result.case} on {result.model} has no scored reply to mark: {result.detail or result.status}"
        )
    path, (first, turns) = marks_beside(store), _stored(store, run, result)
    Marks.of(path.parent)  # an entry after a damaged one would not be read
    entry = {"case": result.case, "reply": digest(first, turns), "verdict": "pass" if passed else "fail"}
    notes = why, result.model, run.id, date.today().isoformat(), Reply(turns[-1]).with_calls[:80]
    entry |= {name: note for name, note in zip(_NOTES, notes, strict=True) if note}
    text = yaml.safe_dump([entry], allow_unicode=True, sort_keys=False, default_style='"', width=10_000)
    before = read_text(path, MAX_FILE_MB) if path.exists() else ""
    added = ("\n" if before else _HEADER) + re.sub(r'(?m)^(..)"(\w+)":', r"\1\2:", text)
    try:
        parse_yaml(before + added, FILE)
    except UserError:
        raise UserError(f"{shown(path)}: no mark can be added; start each entry's line with '- case:'") from None
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(added)
    except OSError as error:
        raise UserError(f"cannot write {shown(path)}: {error.strerror}") from None
    return path
