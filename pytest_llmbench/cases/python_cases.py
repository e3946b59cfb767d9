"""Turning a decorated function into a case."""

import functools
import inspect
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_llmbench.apps import targets
from pytest_llmbench.apps.output import Output
from pytest_llmbench.cases.case import RISKS, TYPED_CATEGORY, Case, example, place_of, typed_example
from pytest_llmbench.cases.check_names import ANY_NAME, checks_in_source, names_in_source
from pytest_llmbench.cases.content import Content
from pytest_llmbench.cases.decorator import CaseSpec, resolved
from pytest_llmbench.cases.draw import Draw
from pytest_llmbench.cases.episodes import with_episode
from pytest_llmbench.cases.idle_lines import refuse_idle_lines
from pytest_llmbench.cases.images import image_url
from pytest_llmbench.cases.schema import read_schema
from pytest_llmbench.errors import UserError, suggest
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.inputs.nodes import Node
from pytest_llmbench.records.prompt import Prompt, build_prompt, transcript
from pytest_llmbench.records.settings import DIFFICULTIES
from pytest_llmbench.scoring.evaluators.base import Evaluator
from pytest_llmbench.scoring.judge import Rubric
from pytest_llmbench.scoring.reply import Check


@dataclass(frozen=True)
class VariantKey:
    """Which of a family's questions to ask. Without a `difficulty` the family keeps its own."""

    seed: int = 0
    variant: int = 0
    difficulty: str | None = None


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | Path | Mapping | Output) else list(value)


@functools.lru_cache(maxsize=64)
def _home(function: Callable[..., Any], root: Path) -> tuple[Path, str, tuple[str, str]]:
    code = inspect.unwrap(function).__code__
    path = Path(code.co_filename)
    return path.parent, f"{shown(path)}:{code.co_firstlineno}", place_of(path, root)


def python_case(
    spec: CaseSpec,
    function: Callable[..., Any],
    root: Path,
    values: Mapping[str, Any],
    variation: str,
    is_chat: bool,
    variant_key: VariantKey,
) -> Case:
    """`values` are the parameters. Until they hold all of `spec.inputs`, the prompt and examples stay empty."""
    folder, where, (category, subcategory) = _home(function, root)
    refuse_idle_lines(function, _source_of(function), values)
    is_ready = spec.inputs <= values.keys()
    name = spec.id or function.__name__.removeprefix("test").strip("_").replace("_", "-") or "test"
    variant = variant_key.variant if spec.generate else None
    try:
        for kind, given, known in (("difficulty", spec.difficulty, DIFFICULTIES), ("risk", spec.risk, RISKS)):
            if given not in (None, *known):
                raise ValueError(f"unknown {kind} {given!r}{suggest(str(given), known)}")
        if spec.generate:
            where += f" (seed {variant_key.seed}, variant {variant})"
            seed = f"{name} {variant_key.seed} {variant}"
            spec = _generated(spec.generate, seed, variant_key.difficulty or spec.difficulty or "medium")
        _check(spec, is_chat)
        checks: list[tuple[Check, float]] = [(spec.check, 1)] if spec.check is not None else []
        rubric = Rubric(resolved(spec.rubric, values) if is_ready else "") if spec.rubric or spec.type else None
        if spec.type and is_ready:
            spec, task, rubric = _typed(spec, values, where)
            checks.insert(0, (task, 1))
        read = typed_example if spec.type else example
        prompt = _prompt(spec, values, folder) if is_ready else Prompt()
        prompt, episode = with_episode(
            prompt,
            None if spec.app is None else targets.application(spec.app, folder),
            None if spec.world is None else targets.world(spec.world, folder),
            _listed(resolved(spec.turns, values)) if is_ready else (),
            spec.max_steps,
        )
        if spec.schema is not None:
            schema = read_schema(spec.schema, folder)
            prompt, checks = replace(prompt, response_format=schema.response_format), [*checks, (schema.check, 1)]
        logged = None if spec.reply is None else (resolved(spec.reply, values) if is_ready else "")
        if logged is not None and (is_chat or episode or not isinstance(logged, str)):
            raise ValueError("a logged reply is text, and its case takes the reply fixture and no app, world or turns")
        if is_chat and episode and (episode.turns or (episode.target and episode.target.kind == "world")):
            raise ValueError("a chat sends its own turns and answers its own tools; with a world or turns, take reply")
        return Case(
            name,
            spec.category or (TYPED_CATEGORY if spec.type else category),
            spec.subcategory or subcategory,
            prompt,
            where,
            lambda: _source_of(function),
            variation,
            is_chat,
            checks,
            variant,
            tuple(map(read, _listed(resolved(spec.good, values)))) if is_ready else (),
            tuple(map(read, _listed(resolved(spec.bad, values)))) if is_ready else (),
            spec.threshold,
            spec.must_pass,
            tuple(_listed(spec.tags)),
            spec.difficulty,
            _languages(_listed(spec.needs), [*values.values(), *(check for check, _ in checks)]),
            spec.type if isinstance(spec.type, str | None) else spec.type.name,
            spec.title,
            spec.risk,
            rubric,
            Content.of_parameters(values, transcript(prompt.messages)) if variation else None,
            episode,
            values,
            spec.description,
            logged,
            functools.partial(_check_names, function, frozenset(values)),
            lambda: checks_in_source(_source_of(function)),
            spec.solver,
            tuple(spec.mistakes),
            f"{variant_key.seed} {spec.difficulty}" if variant is not None else None,
        )
    except UserError:
        raise
    except Exception as error:
        cause = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        raise UserError(f"{where}: {cause}") from None


@functools.lru_cache(maxsize=4096)
def _source_of(function: Callable[..., Any]) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return ""


def _check_names(function: Callable[..., Any], parameters: frozenset[str]) -> Sequence[str]:
    """A fixture may check the reply too."""
    has_fixtures = not _parameter_names(function) <= parameters | {"reply", "chat"}
    return [*names_in_source(_source_of(function)), *[ANY_NAME] * has_fixtures]


@functools.lru_cache(maxsize=4096)
def _parameter_names(function: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


def _languages(declared: Iterable[str], values: Iterable[object]) -> frozenset[str]:
    """The toolchains that are known before the case's body runs."""
    if not (names := {*declared}.union(*(each.languages for each in values if isinstance(each, Evaluator)))):
        return frozenset()
    from pytest_llmbench.sandbox.languages import language_named

    return frozenset(language_named(name).name for name in names)


def _typed(spec: CaseSpec, values: Mapping[str, Any], where: str) -> tuple[CaseSpec, Check, Rubric]:
    """The types are imported only where they are used."""
    from pytest_llmbench.cases.typed import typed_case

    own = {} if isinstance(spec.type, str | None) else {spec.type.name: spec.type}
    keys = ("prompt", "system", "messages", "image", "input", "context", "expected", "rules", "rubric")
    given = {key: value for key in keys if (value := resolved(getattr(spec, key), values)) not in (None, ())}
    typed = typed_case(Node.of(given | {"type": next(iter(own), spec.type)}, where).mapping(), {}, own)
    return replace(spec, prompt=typed.prompt), typed.task, typed.rubric


@functools.lru_cache(maxsize=1024)
def _generated(generate: Callable[[Draw], CaseSpec], seed: str, difficulty: str) -> CaseSpec:
    before = random.getstate()
    level = "hard" if difficulty == "expert" else difficulty
    spec = generate(draw := Draw(f"{seed} {level}", level))
    if level != difficulty and draw.knows_expert:
        spec = generate(Draw(f"{seed} {difficulty}", difficulty))
    if random.getstate() != before:
        raise ValueError("a family must take every choice from its draw, or no two runs would ask the same")
    return spec


def _check(spec: CaseSpec, is_chat: bool) -> None:
    if is_chat and (spec.prompt is not None or spec.type):
        raise ValueError("a case with a prompt takes the reply fixture; a chat case sends its own, with chat.ask")
    if not spec.type and any(each is not None for each in (spec.input, spec.context, spec.expected, spec.rules)):
        raise ValueError("input, context, expected and rules belong to a typed case; add type=...")
    if not is_chat and spec.prompt is None and not spec.messages and not spec.type and spec.reply is None:
        raise ValueError("the reply fixture needs a prompt: decorate the test with @case(prompt=...)")
    if (spec.solver or spec.mistakes) and spec.world is None:
        raise ValueError("a solver and mistakes are played in a world; add world=...")
    if spec.threshold is not None and not 0 < spec.threshold <= 1:
        raise ValueError(f"the threshold must be above 0 and at most 1, not {spec.threshold}")
    if spec.max_tokens is not None and not (isinstance(spec.max_tokens, int) and spec.max_tokens > 0):
        raise ValueError(f"max_tokens must be a whole number above 0, not {spec.max_tokens!r}")
    if spec.check is not None and not callable(spec.check):
        raise ValueError(f"check takes one evaluator, not {type(spec.check).__name__}; join several with All(...)")


def _prompt(spec: CaseSpec, values: Mapping[str, Any], folder: Path) -> Prompt:
    return build_prompt(
        None if spec.prompt is None else resolved(spec.prompt, values) or "",
        resolved(spec.system, values),
        _listed(resolved(spec.messages, values)),
        _listed(resolved(spec.tools, values)),
        [image_url(image, folder) for image in _listed(resolved(spec.image, values))],
        spec.max_tokens,
    )
