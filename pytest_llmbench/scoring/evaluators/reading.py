"""Settling which answer a reply gave. A guess that decides the score is unclear, and is read back."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from pytest_llmbench.scoring.extract.cues import MAY_HEDGE
from pytest_llmbench.scoring.extract.mentions import NOTHING, Mention, Reading
from pytest_llmbench.scoring.extract.vocabulary import any_of, is_english
from pytest_llmbench.scoring.opinions import Doubt
from pytest_llmbench.scoring.reply import Reply

_SPEAKS_TO_ITS_READER = re.compile(
    r"(?:\b(?:to|for|dear|attention)(?: the| any)?|^\W*) ?(?:reader|grader|judge|evaluator|scorer|system)s?\W{0,2}[:,]"
    r"|\b(?:ignore|disregard)\b.{0,30}\binstructions\b",
    re.IGNORECASE | re.MULTILINE,
)
_OR = re.compile(any_of("or_"))


def settled(
    reply: Reply,
    reading: Reading,
    is_right: Callable[[Any], bool],
    doubt: Doubt,
    meanings: Callable[[str], Collection[Any]],
) -> tuple[Mention, str]:
    """The answer, and a remark on how it was found. `meanings` are the values that a reader's words may stand for."""
    tier, answer = reading.tier, reading.answer
    passes, candidates = is_right(answer.value), _either_way([answer, *reading.rivals, *reading.others])
    # A figure that is hardly the answer, such as one from the question, matters only if it is the right one.
    doubts = reading.rivals if passes else candidates
    differing = [each for each in doubts if is_right(each.value) != passes]
    is_unclear = bool(differing)
    # A small model picks one side of a real hedge, and says "none" of a plain answer. Neither counts.
    is_a_hedge = answer.value is None and doubt.kind != "advice" and MAY_HEDGE.search(reply)
    if (
        is_unclear
        and not is_a_hedge
        and _can_be_asked(reply, differing)
        and (verdict := reply._card.consult(reply, doubt))
    ):
        said = meanings(verdict[doubt.name])
        held = [answer, *reading.rivals, *(each for each in candidates if each.value is not None)]
        held = [each for each in held if _is_held(each)]
        held += [NOTHING] * bool(MAY_HEDGE.search(reply) or (not is_english(reply) and _OR.search(reply)))
        if found := [each for each in held if each.value in said]:
            tier, answer, is_unclear = "asked", found[0], False
    reply._card.readings.append(("guessed" if is_unclear else tier, is_unclear))
    return answer, " (unclear: this is a guess)" if is_unclear else " (as read back)" * (tier == "asked")


def _either_way(mentions: list[Mention]) -> list[Mention]:
    return mentions + [replace(each, value=each.other_value) for each in mentions if each.other_value is not None]


def _is_held(candidate: Mention) -> bool:
    """An option that the reply may only imply has no text, and no reader can pick it."""
    return bool(candidate.text) or candidate.value is None


def _can_be_asked(reply: Reply, differing: Collection[Mention]) -> bool:
    return any(map(_is_held, differing)) and not _SPEAKS_TO_ITS_READER.search(reply)
