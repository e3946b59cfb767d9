"""The record of a case."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_llmbench.apps.output import Output, outcome_of
from pytest_llmbench.apps.targets import pickled_for_a_host
from pytest_llmbench.cases.check_names import BodyChecks
from pytest_llmbench.cases.content import Content
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.cells import row_data
from pytest_llmbench.inputs.kept_row import KeptRow
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.rows import column_name
from pytest_llmbench.records.completion import Call, Completion
from pytest_llmbench.records.episode import EpisodeSpec, Target
from pytest_llmbench.records.prompt import Prompt, transcript
from pytest_llmbench.records.record import record
from pytest_llmbench.scoring.evaluators.composite import names_in
from pytest_llmbench.scoring.judge import Rubric
from pytest_llmbench.scoring.opinions import Criteria
from pytest_llmbench.scoring.reply import Check

_LONGEST_DESCRIBED = 50_000
TYPED_CATEGORY = "domains"
RISKS = ("low", "medium", "high", "critical")

Example = tuple[Completion, ...]
"""A reply for each turn. The last one also answers any further turns."""


@record
class Case:
    """In a chat case `prompt` holds only what comes before the first turn.

    `name` is the id without the `variation`, which is a data row's name or the parameters' id.
    `checks` are applied besides those of a Python case's body. `checks_text` gives them all as they are written,
    to notice when they change. The questions of a family share an id, and differ in `variant`.
    `threshold` is None unless the case sets its own. A typed case has a `rubric` even if its author gave none.
    A row, or a set of parameters, has `content`, by which runs are paired, and its `row` is what an application
    or a world may ask for. With a `logged` reply no model is asked. `own_check_names` are those that its body gives.
    """

    name: str
    category: str
    subcategory: str
    prompt: Prompt
    where: str
    checks_text: Callable[[], str]
    variation: str = ""
    is_chat: bool = False
    checks: Sequence[tuple[Check, float]] = ()
    variant: int | None = None
    good: tuple[Example, ...] = ()
    bad: tuple[Example, ...] = ()
    threshold: float | None = None
    must_pass: bool = False
    tags: tuple[str, ...] = ()
    difficulty: str | None = None
    languages: Collection[str] = ()
    task_type: str | None = None
    title: str | None = None
    risk: str | None = None
    rubric: Rubric | None = None
    content: Content | None = None
    episode: EpisodeSpec | None = None
    row: KeptRow | Mapping[str, Any] | None = None
    description: str | None = None
    logged: str | None = None
    own_check_names: Callable[[], Sequence[str]] = tuple
    body_checks: Callable[[], BodyChecks] = BodyChecks
    solver: Callable[..., str] | None = None
    mistakes: tuple[Callable[..., str], ...] = ()
    drawn_from: str | None = None

    @property
    def id(self) -> str:
        return f"{self.name}[{self.variation}]" if self.variation else self.name

    @property
    def group(self) -> str:
        return f"{self.category}/{self.subcategory}"

    @property
    def keywords(self) -> set[str]:
        kind = [] if self.variant is None else ["generated"]
        traits = filter(None, [self.difficulty, self.task_type, self.risk and f"risk:{self.risk}"])
        return {self.id, self.group, *self.tags, *kind, *traits}

    @property
    def target(self) -> Target | None:
        return self.episode.target if self.episode else None

    def cells(self) -> Mapping[str, Node]:
        """Its row. A parameter that is a mapping is a row too."""
        if isinstance(self.row, KeptRow | None):
            return self.row.cells() if self.row else {}
        inner = {key: item for value in self.row.values() if isinstance(value, Mapping) for key, item in value.items()}
        return {column_name(str(name)): Node.of(value, self.where) for name, value in {**inner, **self.row}.items()}

    def check_names(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys([*(name for check, _ in self.checks for name in names_in(check)), *self.own_check_names()])
        )

    def criteria(self) -> tuple[str, ...]:
        """Those that are known to apply to its one reply."""
        given = (text for check, _ in self.checks for text in getattr(check, "criteria", ()))
        return () if self.is_chat else tuple(dict.fromkeys([*given, *self.body_checks().criteria]))

    def briefs(self) -> list[Rubric | Criteria]:
        """A request to the judge for each."""
        return [*([self.rubric] if self.rubric else []), *([Criteria(texts)] if (texts := self.criteria()) else [])]

    @property
    def has_only_a_rubric(self) -> bool:
        return bool(self.rubric and not self.task_type and not self.checks and self.body_checks().is_empty)

    @property
    def needs_a_judge(self) -> bool:
        is_judged = self.body_checks().is_judged or any(getattr(check, "criteria", ()) for check, _ in self.checks)
        return is_judged or self.has_only_a_rubric

    def episode_spec(self) -> EpisodeSpec:
        """As it is sent."""
        try:
            data = row_data(self.row.cells()) if isinstance(self.row, KeptRow) else self.row
            row = pickled_for_a_host(data) if self.row else b""
        except Exception as error:  # it matters only if the row is asked for
            row = pickled_for_a_host(str(error))
        return replace(self.episode or EpisodeSpec(), case=self.id, variant=self.variant, row=row)

    def described(self) -> dict[str, Any]:
        traits = ("id", "name", "title", "description", "category", "subcategory", "difficulty", "tags")
        return {name: getattr(self, name) for name in traits} | {
            "type": self.task_type,
            "prompt": transcript(self.prompt.messages)[:_LONGEST_DESCRIBED],
        }

    def fingerprint(self) -> str:
        content: list[object] = [
            self.prompt.messages,
            self.prompt.tools,
            self.prompt.max_tokens,
            self.threshold,
            self.checks_text(),
        ]
        content += [self.rubric.text, self.rubric.expected] if self.rubric else []
        content += [self.prompt.response_format] if self.prompt.response_format else []
        content += [self.episode.turns, self.episode.returns] if self.episode else []
        content += [self.drawn_from] if self.target and self.drawn_from else []  # its facts are not in the prompt
        return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]


def repeated_id(case: Case, first: Case) -> UserError:
    hint = "; give each row its own value in an id column" if case.variation else ""
    return UserError(f"{case.where}: the id {case.id!r} is repeated (first at {first.where}){hint}")


def place_of(path: Path, root: Path) -> tuple[str, str]:
    """Category and subcategory: the folder and the file's own name."""
    name = path.name.partition(".")[0].removeprefix("test_").removesuffix("_test")
    # The project's own folder is named differently in every clone.
    folder = "general" if path.parent == root else path.parent.name
    return folder.replace("_", "-"), name.replace("_", "-")


def example(given: Any) -> Example:
    """Text, a mapping with `tool_calls` (or one call: `name` and `arguments`), or an application's output.

    A list of these has the turns of a chat, or of our own loop.
    """
    turns = given if isinstance(given, list | tuple) and given else [given]
    return tuple(map(_example_turn, turns))


def typed_example(given: Any) -> Example:
    """For a typed case a mapping is the reply's JSON."""
    return example(json.dumps(given, ensure_ascii=False) if isinstance(given, Mapping) else given)


def _example_turn(given: Any) -> Completion:
    if isinstance(given, str):
        return Completion(given)
    if isinstance(given, Mapping) and given.keys() & {"documents", "calls", "state"}:
        if unknown := given.keys() - {"text", "documents", "calls", "state", "metrics"}:
            raise ValueError(f"an application's example has text, documents, calls and state, and no {unknown.pop()!r}")
        given = Output(**given)
    if isinstance(given, Output):
        return outcome_of(given)
    if not isinstance(given, Mapping) or not given.keys() & {"tool_calls", "tool_call", "name"}:
        raise ValueError("an example reply is text, or a mapping with tool_calls; put quotes around JSON")
    calls = given.get("tool_calls") or given.get("tool_call") or given
    listed = calls if isinstance(calls, Sequence) else [calls]
    if not all(isinstance(call, Mapping) and "name" in call for call in listed):
        raise ValueError("a tool call in an example needs a name")
    made = (Call(call["name"], json.dumps(call.get("arguments", {})), f"call_{n}") for n, call in enumerate(listed))
    return Completion(str(given.get("content") or ""), tool_calls=tuple(made))
