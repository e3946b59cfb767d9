"""Lines of a Python case that look like checks and cannot fail, since nothing takes their result."""

import ast
import functools
import inspect
import textwrap
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.scoring.evaluators.base import Evaluator


def refuse_idle_lines(function: Callable[..., Any], source: str, values: Mapping[str, Any]) -> None:
    """`values` are its parameters, any of which may be an evaluator."""
    for line, called in _bare_results(source):
        own = inspect.unwrap(function)
        if called is None or _is_an_evaluator(called, ChainMap(dict(values), own.__globals__)):
            place = f"{shown(Path(own.__code__.co_filename))}:{own.__code__.co_firstlineno + line - 1}"
            advice = "put assert before it" if called is None else "write reply.check(the evaluator)"
            raise UserError(f"{place}: nothing takes this line's result, so it cannot fail; {advice}")


@functools.lru_cache(maxsize=256)
def _bare_results(source: str) -> list[tuple[int, str | None]]:
    """The line of each comparison or call that is a statement by itself, and what a call's chain starts with."""
    try:
        tree = ast.parse(textwrap.dedent(source))
    except SyntaxError:
        return []
    nodes = list(_unguarded(tree))
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    found: list[tuple[int, str | None]] = []
    for statement in (node for node in nodes if isinstance(node, ast.Expr)):
        value = statement.value
        if isinstance(value, ast.Tuple) and value.elts:  # as in `total == 3, "a message"`
            value = value.elts[0]
        if isinstance(value, ast.Compare):
            found.append((statement.lineno, None))
        elif isinstance(value, ast.Call):
            start = _start_of(value)
            found.append((statement.lineno, _start_of(assigned[start]) if start in assigned else start))
    return found


def _unguarded(node: ast.AST) -> Iterator[ast.AST]:
    """Where an exception is expected, a line may be there only to raise it."""
    is_expected = isinstance(node, ast.With) and any("raises" in ast.unparse(item).lower() for item in node.items)
    if not (is_expected or (isinstance(node, ast.Try) and node.handlers)):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _unguarded(child)


def _start_of(node: ast.expr) -> str:
    """`Numeric` in `Numeric(3)`, `Numeric(3)(reply)` and `Numeric(3).evaluate(reply)`."""
    if isinstance(node, ast.Call):
        return _start_of(node.func)
    return _start_of(node.value) if isinstance(node, ast.Attribute) and node.attr == "evaluate" else ast.unparse(node)


def _is_an_evaluator(name: str, known: Mapping[str, Any]) -> bool:
    first, *rest = name.split(".")
    found = known.get(first)
    for part in rest:
        found = getattr(found, part, None) if inspect.ismodule(found) else None
    return issubclass(found if isinstance(found, type) else type(found), Evaluator)
