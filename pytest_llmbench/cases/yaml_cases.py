"""Cases from a `*.llm.yaml` file. Every mistake in the file is reported together."""

import functools
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_llmbench.apps import targets
from pytest_llmbench.cases.case import (
    RISKS,
    TYPED_CATEGORY,
    Case,
    place_of,
    repeated_id,
)
from pytest_llmbench.cases.content import Content
from pytest_llmbench.cases.episodes import with_episode
from pytest_llmbench.cases.images import image_url
from pytest_llmbench.cases.template import PLAIN_BRACES, Row, Templates
from pytest_llmbench.cases.yaml_checks import CheckReader, with_named_criteria
from pytest_llmbench.cases.yaml_fields import (
    check_fit,
    read_examples,
    read_own_schema,
    read_prompt,
    read_target,
    read_tool,
)
from pytest_llmbench.cases.yaml_messages import read_log, read_message
from pytest_llmbench.errors import Problems, UserError
from pytest_llmbench.inputs.cells import as_text, phrases, unpacked
from pytest_llmbench.inputs.data_file import DataFile
from pytest_llmbench.inputs.json_rows import inline_table
from pytest_llmbench.inputs.kept_row import KeptRow
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.inputs.rows import MissingColumns, Usage
from pytest_llmbench.inputs.yaml_file import read_yaml
from pytest_llmbench.records.prompt import build_prompt
from pytest_llmbench.records.settings import DIFFICULTIES
from pytest_llmbench.scoring.evaluators.base import Evaluator
from pytest_llmbench.scoring.evaluators.composite import leaves
from pytest_llmbench.scoring.judge import Rubric

SHARED_KEYS = (
    "category",
    "subcategory",
    "system",
    "tools",
    "tags",
    "difficulty",
    "threshold",
    "max_tokens",
    "must_pass",
    "library",
    "type",
    "rules",
    "rubric",
    "risk",
    "app",
    "world",
    "max_steps",
    "check",
    "schema",
    "description",
)
_TYPED_KEYS = ("input", "context", "expected", "rules", "library")
CASE_KEYS = (
    *("id", "title", "prompt", "messages", "image", "data", "good", "bad", "input", "context", "expected"),
    *("turns", "reply", "rows"),
    *SHARED_KEYS,
)
_INPUT_KEYS = ("system", "messages", "prompt", "image", "input", "context", "turns", "reply")
_SCORING_KEYS = ("check", "schema", "rubric")
_TARGET_KEYS = ("app", "world")
_sorted_json = json.JSONEncoder(sort_keys=True).encode


@dataclass(frozen=True, slots=True)
class YamlCase:
    case: Case
    line: int


@dataclass(frozen=True)
class Extensions:
    """What a project's hooks have registered, by name."""

    checks: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    types: Mapping[str, Any] = field(default_factory=dict)


def read_cases(path: Path, root: Path, extensions: Extensions) -> list[YamlCase]:
    return cases_in(read_yaml(path), path, root, extensions)


def cases_in(document: Node, path: Path, root: Path, extensions: Extensions) -> list[YamlCase]:
    problems = Problems()
    if isinstance(document.value, list):
        raise document.error("expected 'cases:' above the list of cases")
    top = document.mapping()
    with problems.gather():
        document.fields([*SHARED_KEYS, "cases"], required=["cases"])
        if not top["cases"].items():
            raise top["cases"].error("the file has no cases")
    shared = {key: node for key, node in top.items() if key in SHARED_KEYS}
    reader = _CaseReader(path, place_of(path, root), extensions, problems)
    cases: dict[str, YamlCase] = {}
    for node in top["cases"].items() if "cases" in top else []:
        with problems.gather():
            for found in reader.cases(node, shared):
                if (first := cases.setdefault(found.case.id, found)) is not found:
                    may_repeat = first.line == found.line and "data" in node.mapping()
                    hint = ", or set keep_repeats: true in 'data'" * (may_repeat and bool(found.case.variation))
                    problems.add(UserError(f"{repeated_id(found.case, first.case)}{hint}"))
    problems.raise_any()
    return list(cases.values())


class _CaseReader:
    def __init__(self, path: Path, place: tuple[str, str], extensions: Extensions, problems: Problems) -> None:
        self._folder, self._place, self._types, self._problems = path.parent, place, extensions.types, problems
        self._converters: dict[str, Callable[[Node], Any]] = {
            **dict.fromkeys(["id", "category", "subcategory", "library", "title", "rubric"], Node.name),
            "description": lambda node: as_text(node).strip() or None,
            "reply": as_text,
            "schema": functools.partial(read_own_schema, path.parent),
            # The task type reads these itself.
            **dict.fromkeys(["type", "input", "context", "expected", "rules"], lambda node: node),
            "risk": lambda node: node.one_of(RISKS, "risk"),
            "prompt": read_prompt,
            "system": as_text,
            "messages": lambda node: [read_message(item) for item in node.items()],
            "tools": lambda node: [read_tool(item) for item in unpacked(node).items()],
            "image": lambda node: [self._image(item) for item in node.items()],
            "tags": lambda node: tuple(filter(None, (tag.text() for tag in phrases(node, may_have_commas=True)))),
            "difficulty": lambda node: node.one_of(DIFFICULTIES, "difficulty"),
            "threshold": lambda node: node.number(1e-9, 1),
            "max_tokens": Node.integer,
            "must_pass": Node.boolean,
            "app": functools.partial(read_target, targets.application, path.parent),
            "world": functools.partial(read_target, targets.world, path.parent),
            "turns": lambda node: [read_prompt(item) for item in unpacked(node).items()],
            "max_steps": Node.integer,
            "check": CheckReader(extensions.checks).weighted,
            **dict.fromkeys(["good", "bad"], lambda node: node),
        }

    def cases(self, node: Node, shared: Mapping[str, Node]) -> Iterator[YamlCase]:
        own = node.mapping()
        is_typed = "type" in own or "type" in shared
        with self._problems.gather():
            _check_keys(node, shared, is_typed)
        fields = {key: value for key, value in {**shared, **own}.items() if key in self._converters}
        if not own.keys().isdisjoint(_TARGET_KEYS):  # it takes the place of the file's, of either kind
            fields = {key: value for key, value in fields.items() if key in own or key not in _TARGET_KEYS}
        for key in (key for key in ("tags", "check") if key in shared and key in own):
            fields[key] = Node([*shared[key].items(), *own[key].items()], node.file, own[key].line)
        if "check" in fields:
            fields["check"] = with_named_criteria(fields["check"])
        if "data" in own and "rows" in own:
            raise own["rows"].error("a case takes 'data' or 'rows', not both")
        file = DataFile.named_by(own["data"], self._folder) if "data" in own else None
        templates, rows = self._rows(own.get("data") or own.get("rows"), file, fields, is_typed)
        inputs = sorted(templates.columns(_INPUT_KEYS))
        # A typed case's prompt is filled in one pass with the type's own variables, later.
        template = fields.pop("prompt", None) if is_typed else None
        fillers = {key: fill for key, fill in templates.fillers.items() if key in fields}
        # What no row changes is converted once, and shared by all the rows.
        fixed = self._converted({key: value for key, value in fields.items() if key not in fillers}, self._converters)
        converters = dict(self._converters)
        if "messages" in fillers and isinstance(fields["messages"].value, str):
            converters["messages"] = functools.partial(read_log, has_prompt=is_typed or "prompt" in fields)
        asked = Counter[str]() if file and file.keep_repeats else None
        for row in rows:
            with self._problems.gather():
                cells = row.mapping() if row else {}
                if row and all(name in cells and cells[name].is_cell and not cells[name].value for name in inputs):
                    raise row.error(
                        f"the row has no {' or '.join(map(repr, inputs))}, so it asks nothing; "
                        "fill it in, or remove the row if it holds totals or a note"
                    )
                filled = {key: fill(cells) for key, fill in fillers.items()}
                values = fixed | self._converted(filled, converters)
                if len(values) == len(fields) and "id" in values and (is_typed or any(map(values.get, _SCORING_KEYS))):
                    nodes = fields | filled | ({"prompt": template} if template else {})
                    values |= self._typed(nodes, values, cells, templates) if is_typed else {}
                    yield self._case(values, nodes, node, row, _identity(cells, inputs, asked) if row else ("", None))

    def _typed(
        self, nodes: Mapping[str, Node], values: Mapping[str, Any], cells: Row, templates: Templates
    ) -> dict[str, Any]:
        """The values that a type supplies. The types are imported only where they are used."""
        from pytest_llmbench.cases.typed import typed_case

        typed = typed_case(nodes, cells, self._types, templates)
        return {
            "task_type": typed.task.name,
            "prompt": typed.prompt,
            "rubric": typed.rubric,
            "check": [(typed.task, 1), *values.get("check", ())],
            "category": values.get("category", TYPED_CATEGORY),
        }

    def _converted(self, fields: Mapping[str, Node], converters: Mapping[str, Callable[[Node], Any]]) -> dict[str, Any]:
        values = {}
        for key, node in fields.items():
            try:
                values[key] = converters[key](node)
            except UserError as error:
                self._problems.add(error)
        return values

    def _rows(
        self, data: Node | None, file: DataFile | None, fields: Mapping[str, Node], is_typed: bool
    ) -> tuple[Templates, Sequence[Node | None]]:
        """There are no rows if the templates have a mistake."""

        def needs(columns: Collection[str]) -> Usage:
            tried = Templates(fields, columns, is_typed)
            return Usage(tried.columns(), tried.optional, makes_sense=not tried.problems.messages)

        columns: Collection[str] = ()
        rows: Sequence[Node | None] = [None]
        reasons: Mapping[str, str] = {}
        if data:
            try:
                columns, rows = file.read(needs) if file else inline_table(data, needs)
            except MissingColumns as missing:
                columns, reasons = missing.present, missing.reasons
        templates = Templates(fields, columns, is_typed)
        templates.refuse_near_misses()
        problems = templates.problems
        for name, at in templates.columns().items():
            if name not in columns:
                reason = reasons.get(name, "the case has no data")
                problems.add(at.error(f"{{{{ {name} }}}} is undefined: {reason}. {PLAIN_BRACES}"))
        if data and not problems.messages and not templates.columns(_INPUT_KEYS):
            problems.add(data.error("the prompt uses no {{ column }}, so every row would ask the same"))
        self._problems.add(UserError(*problems.messages))
        return templates, [] if problems.messages else rows

    def _case(
        self,
        values: Mapping[str, Any],
        nodes: Mapping[str, Node],
        node: Node,
        row: Node | None,
        identity: tuple[str, Content | None],
    ) -> YamlCase:
        try:
            prompt = build_prompt(
                values.get("prompt"),
                values.get("system"),
                values.get("messages", ()),
                values.get("tools", ()),
                values.get("image", ()),
                values.get("max_tokens"),
            )
            prompt, episode = with_episode(
                prompt, values.get("app"), values.get("world"), values.get("turns", ()), values.get("max_steps")
            )
        except ValueError as error:
            raise (row or node).error(str(error)) from None
        weighted = values.get("check", [])
        if schema := values.get("schema"):
            prompt, weighted = replace(prompt, response_format=schema.response_format), [*weighted, (schema.check, 1)]
        checks = [leaf for each, _ in weighted for leaf in leaves(each)]
        if "reply" not in values:
            check_fit(prompt, weighted, episode, node)
        elif episode and episode.target:
            raise node.error("a case with a logged reply runs nothing, so it takes no app, world, turns or returns")
        row_name, content = identity
        case = Case(
            values["id"],
            values.get("category", self._place[0]),
            values.get("subcategory") or values.get("library", self._place[1]),
            prompt,
            f"{(row or node).file}:{(row or node).line}",
            _checks_text(nodes.get("check")),
            row_name,
            checks=weighted,
            good=read_examples(values.get("good"), "task_type" in values),
            bad=read_examples(values.get("bad"), "task_type" in values),
            threshold=values.get("threshold"),
            must_pass=values.get("must_pass", False),
            tags=values.get("tags", ()),
            difficulty=values.get("difficulty"),
            languages=tuple(
                sorted({name for each in checks if isinstance(each, Evaluator) for name in each.languages})
            ),
            task_type=values.get("task_type"),
            title=values.get("title"),
            risk=values.get("risk"),
            rubric=Rubric(rubric) if isinstance(rubric := values.get("rubric"), str) else rubric,
            content=content,
            episode=episode,
            row=KeptRow.of(row) if row else None,
            description=values.get("description"),
            logged=values.get("reply"),
        )
        return YamlCase(case, node.line)

    def _image(self, node: Node) -> str:
        with node.blamed():
            return image_url(node.name(), self._folder)


def _check_keys(node: Node, shared: Mapping[str, Node], is_typed: bool) -> None:
    own = node.fields(CASE_KEYS, required=["id"])
    if is_typed:
        return
    if typed := [key for key in _TYPED_KEYS if key in own]:
        raise own[typed[0]].error(f"{typed[0]!r} belongs to a typed case; add 'type', or use 'prompt' and 'check'")
    given = {**shared, **own}
    if "check" not in given and all(key not in given or given[key].is_blank for key in _SCORING_KEYS):
        raise node.error("missing key 'check'")
    if own.keys().isdisjoint(["prompt", "messages", "reply"]):
        raise node.error("missing key 'prompt' (or 'messages')")


def _checks_text(check: Node | None) -> Callable[[], str]:
    """Made at once, since each row's nodes would take several times the memory."""
    return _sorted_json(check and check.data()).__str__


def _identity(cells: Row, inputs: Sequence[str], asked: Counter[str] | None) -> tuple[str, Content | None]:
    """The row's own id, or else a name made of its content. The space around a cell is no part of that.

    Where rows may repeat, `asked` counts the names so far.
    """
    given = " ".join(as_text(cells["id"]).split()) if "id" in cells else ""
    # An id may be the row's number, so such a row is paired by its inputs too.
    kept = {name: cells[name] for name in inputs if name in cells} if given else cells
    texts = {name: as_text(cell).strip() if cell.is_cell else as_text(cell) for name, cell in kept.items()}
    content = Content(dict.fromkeys(inputs, "") | texts, inputs)
    name = given or content.name
    if asked is not None:
        asked[name] += 1
        name += f"-{asked[name]}" * (asked[name] > 1)
    return name, content
