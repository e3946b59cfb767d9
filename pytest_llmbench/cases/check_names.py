"""What a Python case's body checks, as far as its source shows."""

import ast
import functools
from collections.abc import Collection
from typing import NamedTuple

ANY_NAME = ""
"""Among the names, if there may be others."""


@functools.lru_cache(maxsize=256)
def definition_in(source: str) -> ast.stmt | None:
    """A method's source cannot be unindented, since a string in it may have lines that are not indented."""
    is_nested = source[:1].isspace()
    try:
        statement = ast.parse("if 1:\n" * is_nested + source).body[0]
    except (SyntaxError, IndexError):
        return None
    return ast.increment_lineno(statement.body[0], -1) if is_nested and isinstance(statement, ast.If) else statement


@functools.lru_cache(maxsize=256)
def names_in_source(source: str) -> tuple[str, ...]:
    """Code that is handed the reply may name more."""
    if (function := definition_in(source)) is None:
        return (ANY_NAME,)
    names = []
    for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
        if isinstance(call.func, ast.Attribute) and call.func.attr == "check":
            given = [*call.args[2:], *(each.value for each in call.keywords if each.arg in ("name", None))]
            names += [str(each.value).strip() if isinstance(each, ast.Constant) else ANY_NAME for each in given]
        elif _takes(call, ("reply", "chat")):
            names.append(ANY_NAME)
    return tuple(dict.fromkeys(names))


class BodyChecks(NamedTuple):
    """`criteria` are those that are written out. It `is_judged` if it has any, and `is_empty` if it checks nothing."""

    criteria: tuple[str, ...] = ()
    is_judged: bool = False
    is_empty: bool = True


@functools.lru_cache(maxsize=256)
def checks_in_source(source: str) -> BodyChecks:
    if (function := definition_in(source)) is None:
        return BodyChecks(is_empty=False)
    nodes = [node for statement in getattr(function, "body", ()) for node in ast.walk(statement)]
    calls = sorted(
        (node for node in nodes if isinstance(node, ast.Call)), key=lambda call: (call.lineno, call.col_offset)
    )
    judged = [call.args for call in calls if ast.unparse(call.func).rpartition(".")[2] == "Judged"]
    criteria = [str(given[0].value).strip() for given in judged if given and isinstance(given[0], ast.Constant)]
    return BodyChecks(
        tuple(criteria), bool(judged), not any(isinstance(n, ast.Call | ast.Assert | ast.Raise) for n in nodes)
    )


def _takes(call: ast.Call, names: Collection[str]) -> bool:
    given = [*call.args, *(each.value for each in call.keywords)]
    return any(isinstance(each, ast.Name) and each.id in names for each in given)
