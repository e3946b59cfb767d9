"""Checks on what a trial did, and not on what it said: its tool calls, its final state and its documents."""

import difflib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pytest_llmbench.display import clip, plural, some
from pytest_llmbench.errors import suggest
from pytest_llmbench.records.completion import Call
from pytest_llmbench.records.episode import Step
from pytest_llmbench.records.score import Score
from pytest_llmbench.scoring.evaluators.base import Evaluator, verdict
from pytest_llmbench.scoring.evaluators.json_match import Untyped, check_is_json, follow, parse_path, same
from pytest_llmbench.scoring.evaluators.tools import ToolCall
from pytest_llmbench.scoring.extract.json_values import parse_json, to_text
from pytest_llmbench.scoring.reply import Reply
from pytest_llmbench.scoring.tasks.sheet import pair_up
from pytest_llmbench.scoring.trajectory import as_call

Entry = str | Mapping[str, Any] | ToolCall


class Calls(Evaluator):
    """1 if the trial made the calls `in_order` and those in `any_order`. Other calls may come between.

    Each entry of a list needs a call of its own, and one that really ran. `never` and `max` are guards, and count
    every attempt.
    """

    def __init__(
        self,
        in_order: Iterable[Entry] = (),
        any_order: Iterable[Entry] = (),
        never: Iterable[Entry] = (),
        max: int | None = None,
    ) -> None:
        self.in_order, self.any_order, self.never = map(_entries, (in_order, any_order, never))
        self.max = max
        if not (self.names or max is not None):
            raise ValueError("give in_order, any_order, never or max")
        if max is not None and (type(max) is not int or max < len(self.in_order) or max < len(self.any_order)):
            raise ValueError(f"max must be a whole number, and allow for the calls that are wanted, not {max!r}")
        barred = {entry.name for entry in self.never if not entry.arguments}
        if both := [entry.name for entry in (*self.in_order, *self.any_order) if entry.name in barred]:
            raise ValueError(f"{both[0]} is wanted, and is under never too")

    @property
    def entries(self) -> list[ToolCall]:
        return [*self.in_order, *self.any_order, *self.never]

    @property
    def names(self) -> set[str]:
        return {str(entry.name) for entry in self.entries}

    def score(self, reply: Reply) -> Score:
        self._refuse_misspelt(reply)
        steps = reply.calls
        found = some([str(step.name) + " (turned down)" * (not step.ran) for step in steps], 30) or "no tool call"

        def broken(detail: str, culprits: Sequence[Step], guard: bool = False) -> Score:
            at_fault = set(map(id, culprits))
            places = [place for place, step in enumerate(reply.steps) if id(step) in at_fault]
            return Score(0, detail, found, guard, steps_at_fault=places)

        if barred := [step for step in steps if any(_may_be(entry, step) for entry in self.never)]:
            return broken(
                f"called {_shown(as_call(barred[0]))} in step {barred[0].number}, which it never may", barred, True
            )
        if self.max is not None and len(steps) > self.max:
            return broken(
                f"wanted at most {plural(self.max, 'tool call')}, found {len(steps)}", steps[self.max :], True
            )
        made = [as_call(step) for step in steps if step.ran]
        if lacking := _first_out_of_order(self.in_order, made) or _first_unmatched(self.any_order, made):
            entry, place = lacking
            alike = [_shown(call) for call in made if call.name == entry.name and not entry.matches(call)]
            detail = f"wanted {entry.wanted}{place}, found {clip(some(alike, 3) or found, 400)}"
            return broken(detail, [step for step in steps if step.name == entry.name])
        return Score(1, f"found {clip(found, 400)}", found, guard=not (self.in_order or self.any_order))

    def _refuse_misspelt(self, reply: Reply) -> None:
        """An application's tools are known only now. What is misspelt under `never` would always pass."""
        offered = reply.completion.episode.tools if reply.completion.episode else {}
        others = {_bare(name): name for name in offered if name not in self.names}
        for entry in self.never:
            if (name := str(entry.name)) not in offered:
                if close := difflib.get_close_matches(_bare(name), others, n=1, cutoff=0.9):
                    raise ValueError(f"the application has no tool {name!r}; did you mean {others[close[0]]!r}?")
            elif offered[name] and (unknown := [key for key in entry.arguments if key not in offered[name]]):
                raise ValueError(f"the tool {name} has no parameter {unknown[0]!r}{suggest(unknown[0], offered[name])}")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _may_be(entry: ToolCall, step: Step) -> bool:
    """For a guard. A tool may well take "2" for 2, and what was meant by broken arguments is not known."""
    if entry.name != step.name or not isinstance(step.arguments, dict):
        return entry.name == step.name
    given = parse_json(as_call(step).arguments)
    return all(key in given and _is_much_the_same(want, given[key]) for key, want in entry.arguments.items())


def _is_much_the_same(want: Any, found: Any) -> bool:
    if isinstance(want, str) != isinstance(found, str):
        text, other = (want, found) if isinstance(want, str) else (found, want)
        return same(Untyped(text.strip()), parse_json(to_text(other)))
    return same(want, found, ignore_case=True)


def _entries(given: Iterable[Entry] | Entry) -> list[ToolCall]:
    entries = []
    for entry in [given] if isinstance(given, str | Mapping | ToolCall) else given:
        if isinstance(entry, Mapping) and "name" in entry and entry.keys() <= {"name", "arguments"}:
            entry = ToolCall(**entry)
        entry = ToolCall(entry) if isinstance(entry, str) else entry
        if not isinstance(entry, ToolCall) or not isinstance(entry.name, str):
            raise ValueError(f"an entry is a tool's name, or has name and arguments, not {entry!r}")
        entries.append(entry)
    return entries


def _shown(call: Call) -> str:
    return f"{call.name}({clip(call.arguments, 200)})"


def _first_out_of_order(entries: Sequence[ToolCall], calls: Sequence[Call]) -> tuple[ToolCall, str] | None:
    remaining = iter(calls)
    for index, entry in enumerate(entries):
        if not any(map(entry.matches, remaining)):
            return entry, f" after {entries[index - 1].name}" * bool(index)
    return None


def _first_unmatched(entries: Sequence[ToolCall], calls: Sequence[Call]) -> tuple[ToolCall, str] | None:
    paired = set(pair_up(entries, calls, ToolCall.matches).values())
    lacking = (entry for index, entry in enumerate(entries) if index not in paired)
    return next(((entry, " once more" * any(map(entry.matches, calls))) for entry in lacking), None)


class State(Evaluator):
    """1 if the final state has `want` at the path. Paths look like `orders.A17.status`; `$` is the whole state."""

    reads_the_text = False

    def __init__(self, path: str, want: Any) -> None:
        check_is_json(want)
        self.path, self.want, self._steps = path, want, parse_path(path)

    def score(self, reply: Reply) -> Score:
        wanted = clip(f"{self.path} = {to_text(self.want)}")
        if reply.state is None:
            return Score(0, f"wanted {wanted}, found no state; a world has one, and an application may return one")
        state = parse_json(json.dumps(reply.state))
        try:
            value = follow(state, self._steps)
        except LookupError:
            return Score(0, f"wanted {wanted}, found no {self.path} in {clip(to_text(state))}")
        return verdict(same(self.want, value), wanted, to_text(value))


class Retrieved(Evaluator):
    """The share of the wanted ids among the first `k` documents, or among all of them."""

    reads_the_text = False

    def __init__(self, want: Iterable[str | int] | str | int, k: int | None = None) -> None:
        listed = [want] if isinstance(want, str | int) else list(want)
        if not listed or not all(isinstance(each, str | int) and str(each).strip() for each in listed):
            raise ValueError("want is the id of a document, or a list of them")
        self.want, self.k = list(dict.fromkeys(str(each).strip() for each in listed)), k
        if k is not None and (type(k) is not int or k < 1):
            raise ValueError(f"k must be a whole number above 0, not {k!r}")

    def score(self, reply: Reply) -> Score:
        ids = [document.id for document in reply.documents[: self.k]]
        found = some(ids, 20) or "no documents"
        if not (missing := [each for each in self.want if each not in ids]):
            return Score(1, f"found {clip(some(self.want))}", found)
        is_unreported = not reply.completion.episode or reply.completion.episode.documents is None
        hint = "; an application reports them with Output(text, documents=...)" * is_unreported
        among = f" among the first {self.k}" if self.k else ""
        detail = f"wanted {clip(some(missing))}{among}, found {clip(found)}{hint}"
        return Score(1 - len(missing) / len(self.want), detail, found)
