"""The numbers or options that a reply names."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from pytest_llmbench.records.score import Tier

Weakness = Literal["", "given", "used", "reworded"]
_LONGEST, _SHORTEST_ECHO = 40_000, 20


@dataclass(frozen=True, slots=True)
class Mention:
    """A hedge, such as "24 or 32", has no `value`. A `weakness` says why it may be no answer."""

    value: Hashable
    text: str
    start: int = 0
    end: int = 0
    weakness: Weakness = ""
    other_value: Hashable = None


NOTHING = Mention(None, "")


class Reading(NamedTuple):
    """The reply may be giving one of the `rivals`. The `others` stand in it too, and hardly are its answer."""

    tier: Tier
    answer: Mention
    rivals: Sequence[Mention] = ()
    others: Sequence[Mention] = ()


def within_reach(reply: str, question: str = "") -> str:
    """Only a model in a loop writes more. A copy of the whole question is no answer, unless that is very short."""
    reply = reply.replace(question.strip(), "") if len(question.strip()) > _SHORTEST_ECHO else reply
    return reply if len(reply) <= _LONGEST else f"{reply[: _LONGEST // 2]}\n\n{reply[-_LONGEST // 2 :]}"


def with_hedges(text: str, mentions: Sequence[Mention], is_joined: Callable[[Mention, Mention], bool]) -> list[Mention]:
    """Each run of different values that are joined, as by "or", becomes one mention."""
    merged = list(mentions[:1])
    for one, other in pairwise(mentions):
        if one.value != other.value and is_joined(one, other):
            start = merged.pop().start
            other = Mention(None, text[start : other.end][:200], start, other.end, one.weakness and other.weakness)
        merged.append(other)
    return merged
