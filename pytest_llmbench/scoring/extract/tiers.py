"""Which of the numbers or options in a reply is its answer, and how sure that is.

A marked answer comes first. Otherwise each mention gets points for its cues. The one with the most is the sole
candidate if no other value comes near it, and else a guess.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pytest_llmbench.scoring.extract.cues import SECOND_THOUGHT, cues_of
from pytest_llmbench.scoring.extract.markers import marked_places
from pytest_llmbench.scoring.extract.mentions import NOTHING, Mention, Reading

Kind = Literal["number", "option", "advice"]
_POINTS: dict[Kind, dict[str, int]] = json.loads(Path(__file__).with_name("points.json").read_text())
_NEAR: dict[Kind, int] = {"number": 10, "option": 20, "advice": 12}
_FAR = 60  # so far behind, even the right value raises no doubt
_MOST_AT_AN_END = 1000
_FILLER = re.compile("(?i)option|about|approximately")
_SETS_OFF = re.compile(r"(?:[,;(（，.):]| - |\w \w+ \w)(?!.*[=×*+÷] *[*(]*$)")


def read(text: str, question: str, mentions: Sequence[Mention], kind: Kind) -> Reading:
    if len(mentions) > 2 * _MOST_AT_AN_END:  # a model in a loop
        mentions = [*mentions[:_MOST_AT_AN_END], *mentions[-_MOST_AT_AN_END:]]
    starts = [each.start for each in mentions]
    places = [
        (start, range(bisect_left(starts, start), bisect_left(starts, end))) for start, end in marked_places(text)
    ]
    marked = [each for start, inside in places if (each := _opening(text, start, mentions[inside.start : inside.stop]))]
    last = next((inside for _, inside in reversed(places) if inside), range(0))
    if marked and marked[-1] is mentions[last.start]:
        return _unless_withdrawn(text, marked, mentions)
    cues = cues_of(text, question, mentions)
    found = list(zip(mentions, cues, strict=False))
    stated = [(each, its) for each, its in found[last.start : last.stop] if not its & {"denied", "asked"}]
    fields = [each for each, its in found if {"field", "plain"} <= its]
    headed = [each for each, its in found if {"headed", "plain"} <= its and _is_at_an_end(text, each, kind)]
    for set_apart in [[each for each, _ in stated]] if stated else [fields, headed]:
        if len({each.value for each in set_apart}) == 1:
            return _unless_withdrawn(text, set_apart, mentions)
    if not stated:
        return by_points(mentions, cues, kind)
    among = by_points([each for each, _ in stated], [*(its for _, its in stated), cues[-1]], kind)
    return among._replace(others=mentions)


def _is_at_an_end(text: str, mention: Mention, kind: Kind) -> bool:
    """As "Sentiment: mixed" is, on the first line or the last. A figure there may be one step of several."""
    return kind == "option" and ("\n" not in text[: mention.start] or "\n" not in text[mention.end :].rstrip())


def _opening(text: str, start: int, inside: Sequence[Mention]) -> Mention | None:
    """The mention with which a marked place opens, unless it only starts a sum or a question."""
    if not inside or re.search(r"[^\W\d]{2}", _FILLER.sub("", text[start : inside[0].start])):
        return None
    first = inside[0]
    is_one = all(each.value == first.value for each in inside)
    is_set_off = is_one or _SETS_OFF.search(text[first.end : inside[1].start])
    return first if is_set_off and not text.startswith("?", first.end) else None


def _unless_withdrawn(text: str, marked: Sequence[Mention], mentions: Sequence[Mention]) -> Reading:
    first, last = marked[0], marked[-1]
    # After a question of its own a model answers that one.
    if first.value != last.value and re.search("[?？]", text[first.end : last.start]):
        return Reading("guessed", first, marked)
    thought = SECOND_THOUGHT.search(text, last.end)
    if later := [each for each in mentions if thought and each.start > thought.start() and each.value != last.value]:
        return Reading("guessed", later[-1], [last, *later])
    return Reading("marked", last)


def by_points(mentions: Sequence[Mention], cues: Sequence[set[str]], kind: Kind) -> Reading:
    points = [sum(_POINTS[kind].get(cue, 0) for cue in each) for each in cues]
    ranked = sorted(zip(points, [*mentions, NOTHING], cues, strict=True), key=lambda entry: -entry[0])
    most, answer, its_cues = ranked[0]
    if kind == "option" and any("listed" not in each for each in cues[:-1]):
        # To go through them all is to choose none, and no reader can pick what has no text.
        ranked = [(own, replace(e, text="") if "listed" in other else e, other) for own, e, other in ranked]
    rivals = [
        each
        for own, each, other in ranked
        if each.value != answer.value and (most - own < _NEAR[kind] or _stays_open(its_cues, other, kind))
    ]
    others = [each for own, each, _ in ranked if most - own < _FAR and each is not NOTHING]
    return Reading("guessed" if rivals else "sole", answer, rivals, others)


def _stays_open(best: set[str], other: set[str], kind: Kind) -> bool:
    """No number of points makes sure of what is denied, is only listed beside others, or has not the last word."""
    has_last_word = kind == "option" and "by itself in the last sentence" in other and "supposed" not in other
    is_outdone = "listed" in best & other or (has_last_word and "opens the reply" not in best)
    return ("denied" in best and "nothing" in other) or (is_outdone and "bold" not in best)
