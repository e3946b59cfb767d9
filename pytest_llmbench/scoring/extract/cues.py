"""The signs that a number or an option is a reply's answer, or is not. `points.json` says what each is worth."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_llmbench.scoring.extract.markers import SENTENCE_END, lowered, sentence_end
from pytest_llmbench.scoring.extract.mentions import Mention
from pytest_llmbench.scoring.extract.vocabulary import any_of

MAY_HEDGE = re.compile(r"(?i)\b(?:either|both|depend\w*|might|could|maybe|perhaps|(?:not|n't) (?:sure|say))\b")
SECOND_THOUGHT = re.compile(
    r"(?im)\b(?:wait\W\W|actually)|(?:^|[.!?] )\W*(?:correction\W*[:,]|oops|sorry|scratch|hmm|no,)"
)
_ENCLOSED = {
    "bold": re.compile(r"\*\*[^*\n]{1,200}\*\*|__[^_\n]{1,40}__"),
    "aside": re.compile(r"[(（](?:[^()（）\n]|\([^()\n]{0,200}\)){4,300}[)）]|https?://\S+"),
}
_CLAUSE_END = re.compile(r"[,;:.!?](?!\d)|[\n，；：。！？、]| - |\bbut\b")
_ASKING = re.compile(r"(?<![^.,;:!?\n，。])[^.,;:!?\n，。]+[?？]")  # tried at each letter, it would be quadratic
_WORD = re.compile(r"[^\W\d_]+|[%$€£°]")
# Each is sought in a text that has § in the mention's place.
_PATTERNS = {
    "clause": {
        "denied": rf"{any_of('not_')}|≠|wrong|incorrect",
        "supposed": r"\b(?:if|would|could|might)\b|'d\b",
        "result": r"[=≈→][ *]*§",
        "after a small word": r"\b(?:of|at|in|with|than|from|by|per|for)(?: the| an?)? §",
        "ends its clause": r"§[^ ]*(?: \S+)?\W*$",
    },
    "sentence": {
        "concluded": r"\b(?:so|therefore|thus|hence|total|final\w*|net|leav\w+|correct)\b[^:]*\W*§",
        "turned from": r"§.*\b(?:but|however)\b|^\W*(?:although|if)\b[^,]*§",
        "turned to": r"\b(?:but|however)\b.*§",
        "reason": r"\b(?:since|because|while|than)\b.*§",
        "in a hedging sentence": MAY_HEDGE.pattern,
        "asked": r"[?？]\W*$",
    },
    "line": {
        "alone": r"^[^\w|=•-]*(?:option )?§(?:[^ ]*(?: [^\W\d]+)?\W*(?:[.!。(]|$)|\W*[).:,，-])",
        "listed": r"^ *[-*•|] |^\W*§[).] ",
        "ticked": "[✓✅✔]",
        "field": r'"\s*:\s*"?§"?\s*(?:[,}]|$)',
        "headed": r"^[#* ]*(?:[^\W\d]+ ){0,2}[^\W\d]+[*_ ]*[:：][*_ `\"']*§[^ ]*(?: [^\W\d]+)?\W*$",
    },
}
_COMPILED = {scope: {name: re.compile(each) for name, each in own.items()} for scope, own in _PATTERNS.items()}


def cues_of(text: str, question: str, mentions: Sequence[Mention]) -> list[set[str]]:
    """For each mention, and last for the reply's having no answer."""
    text, asked = lowered(text), _asked_words(question)
    found = [{each.weakness, *_around(text, each, asked)} - {""} for each in mentions]
    for name, pattern in _ENCLOSED.items():
        inside = {place for span in pattern.finditer(text) for place in range(*span.span())}
        for each, cues in zip(mentions, found, strict=True):
            cues.update([name] * (each.start in inside))
    plain = [
        (each, cues)
        for each, cues in zip(mentions, found, strict=True)
        if not cues & {"given", "used", "aside", "denied"}
    ]
    counts, ends = Counter(each.value for each in mentions), [sentence_end(text, each.start) for each, _ in plain]
    thought = max((each.start() for each in SECOND_THOUGHT.finditer(text)), default=0)
    first_end, last_end, last_line = sentence_end(text, 0), len(text.rstrip()), text.rstrip().rfind("\n")
    is_only = len({each.value for each, _ in plain}) == 1
    last_result = max((each.start for each, cues in plain if "result" in cues), default=-1)
    for number, (each, cues) in enumerate(plain):
        opens, closes = (ends[number] not in ends[max(near, 0) : near + 1] for near in (number - 1, number + 1))
        in_first, in_last = ends[number] <= first_end, ends[number] >= last_end
        facts = {
            "plain": True,
            "the only plain one": is_only,
            "first": number == 0,
            "first, in the first sentence": number == 0 and in_first,
            "by itself in the first sentence": opens and closes and in_first,
            "by itself in the last sentence": opens and closes and in_last,
            "by itself on the last line": opens and closes and in_last and each.start > last_line > 0,
            "first in its sentence": opens,
            "last in its sentence": closes,
            "before the last result": each.start < last_result,
            "repeated": counts[each.value] > 1,
            "taken back": each.start < thought,
            "second thought": 0 < thought < each.start,
            "hedge": each.value is None,
        }
        cues.update(name for name, holds in facts.items() if holds)
    if mentions and not re.search(r"\w", text[: mentions[0].start]):
        found[0].add("opens the reply")
    hedges = len(counts) > 1 and MAY_HEDGE.search(text)
    return [*found, {"nothing", *["nothing, in hedging words"] * bool(hedges)}]


def _around(text: str, mention: Mention, asked: set[str]) -> Iterator[str]:
    before, after = text[max(mention.start - 150, 0) : mention.start], text[mention.end : mention.end + 150]
    scopes = {
        "clause": f"{_CLAUSE_END.split(before)[-1]}§{_CLAUSE_END.split(after)[0]}",
        "sentence": f"{SENTENCE_END.split(before)[-1]}§{after[: sentence_end(after, 0)].rstrip()}",
        "line": "§".join([before.rpartition("\n")[2], after.partition("\n")[0]]),
    }
    for scope, patterns in _COMPILED.items():
        yield from (name for name, pattern in patterns.items() if pattern.search(scopes[scope]))
    yield from ["in the unit asked for"] * bool(asked & _stems(mention.text + after[:12].lstrip("* ").split(" ")[0], 1))
    shared = len(asked & _stems(scopes["clause"], 4))
    yield from ["with a word of the question", "with two words of the question"][:shared]


def _asked_words(question: str) -> set[str]:
    """Those of the clause that asks. A word after a number there is the unit of something given."""
    asking = _ASKING.findall(question[-1000:]) or [question[-80:]]
    return _stems(re.sub(r"\d ?[^\W\d]+", "", lowered(asking[-1])), 1)


def _stems(text: str, shortest: int) -> set[str]:
    return {word[:4] for word in _WORD.findall(text) if len(word) >= shortest}
