"""Lines of a Python case that look like checks and cannot fail, since nothing takes their result."""

import ast
import builtins
import functools
import inspect
import re
from collections import ChainMap, Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pytest_llmbench.cases.check_names import definition_in
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.scoring.evaluators.base import Evaluator
from pytest_llmbench.scoring.reply import Reply

_ASSERT, _CHECK = "put assert before it", "write reply.check(the evaluator)"
_PREDICATES = (
    *(all, any, bool, isinstance, re.search, re.match, re.fullmatch, str.startswith, str.endswith),
    *(method for name, method in vars(str).items() if name.startswith("is")),
)


def refuse_idle_lines(function: Callable[..., Any], source: str, values: Mapping[str, Any]) -> None:
    """`values` are its parameters, any of which may be an evaluator."""
    if not (dropped := _dropped_in(source)):
        return
    own = inspect.unwrap(function)
    code = own.__code__
    local = dict.fromkeys([*code.co_varnames, *code.co_cellvars, *code.co_freevars])
    known = ChainMap(local | {"reply": Reply, **values}, own.__globals__, vars(builtins))
    for line, name in dropped:
        if advice := _ASSERT if name is None else _advice_on(_looked_up(name, known)):
            place = f"{shown(Path(code.co_filename))}:{code.co_firstlineno + line - 1}"
            raise UserError(f"{place}: nothing takes this line's result, so it cannot fail; {advice}")


@functools.lru_cache(maxsize=256)
def _dropped_in(source: str) -> list[tuple[int, str | None]]:
    """The line of each value that is thrown away, and the name that it comes from. A comparison has none."""
    if (definition := definition_in(source)) is None:
        return []
    nodes = list(ast.walk(definition))
    bound = Counter(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    expected_to_raise = {node.body[-1] for node in nodes if isinstance(node, ast.With | ast.Try)}
    found: list[tuple[int, str | None]] = []
    for statement in (node for node in nodes if isinstance(node, ast.Expr) and node not in expected_to_raise):
        for value in _outcomes(statement.value):
            name = None if isinstance(value, ast.Compare | ast.UnaryOp) else _start_of(value)
            found.append(
                (statement.lineno, _start_of(assigned[name]) if name in assigned and bound[name] == 1 else name)
            )
    return found


def _outcomes(node: ast.expr) -> Iterator[ast.expr]:
    """The parts whose value nothing in the expression takes. A tuple is as in `total == 3, "a message"`."""
    match node:
        case ast.BoolOp(values=[*_, part]) | ast.Tuple(elts=[part, *_]):
            yield from _outcomes(part)
        case ast.IfExp(body=one, orelse=other):
            yield from (*_outcomes(one), *_outcomes(other))
        case _:
            yield node


def _start_of(node: ast.expr) -> str:
    """`Numeric` in `Numeric(3)`, `Numeric(3)(reply)` and `Numeric(3).evaluate(reply)`."""
    if isinstance(node, ast.Call):
        return _start_of(node.func)
    return _start_of(node.value) if isinstance(node, ast.Attribute) and node.attr == "evaluate" else ast.unparse(node)


def _looked_up(name: str, known: Mapping[str, Any]) -> object:
    first, *rest = name.split(".")
    found = known.get(first)
    for part in rest:
        found = getattr(found, part, None) if inspect.ismodule(found) or found is Reply else None
    return found


def _advice_on(found: object) -> str | None:
    """A user's own evaluator may record its score, or assert."""
    kind = found if isinstance(found, type) else type(found)
    if issubclass(kind, Evaluator) and kind.__module__.startswith("pytest_llmbench"):
        return _CHECK
    return _ASSERT if any(found is each for each in _PREDICATES) else None
