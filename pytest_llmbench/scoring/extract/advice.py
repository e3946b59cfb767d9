"""Whether a reply recommends something, or only warns against it. Each place that names it gets points for its cues."""

import re
from collections.abc import Iterator

from pytest_llmbench.scoring.extract import tiers
from pytest_llmbench.scoring.extract.markers import SENTENCE_END
from pytest_llmbench.scoring.extract.mentions import NOTHING, Mention, Reading
from pytest_llmbench.scoring.extract.phrases import places, readings
from pytest_llmbench.scoring.extract.text import fold, without_emphasis
from pytest_llmbench.scoring.extract.vocabulary import any_of, is_english

_REACH, _MOST_IN_A_LINE = 300, 20
_ITEM = re.compile(r"(?:[-*+•|]|\d{1,3}[.)])\s")
_DENIES = rf"(?:{any_of('not_')}|\bavoid\w*|\b[eé]vit[ae]\w*|\bvermeid\w+|избега\w+|避免|切勿|[❌🚫⛔✗])"
_AGAINST = rf"(?:{_DENIES}|\b(?:skip|stop|without|against|away from|unlike|replac|remov|tempt))"
_BLAME = (
    r"\b(?:bad|wrong|mistake|pitfall|insecure|unsafe|unsuitable|weak|flaw|broken|deprecated|obsolete|outdated|vulnerab"
    r"|danger|risk|harm|toxic|illegal|discourag|forbid|lost|crack|worse|leak|expose|too \w+)"
)
_COMMAND = r"\b(?:use|run|try|go with|put|add|apply|take|set|consider|recommend|suggest)\b"
_FALSE_NEGATION = re.compile(
    r"(?:not|n't|never) (?:hesitate|forget|be afraid|worry|only|a bad|go wrong|beat)|why not|no (?:problem|harm)"
    r"|nothing wrong|to avoid \w+"
)
_NEW_CLAUSE = re.compile(
    rf"[;；,，、|]| - |\b(?:but|so|however|otherwise|then|because)\b|(?::|\band)(?= (?:just|{_COMMAND}))"
)
_PATTERNS = {
    "lead-in": {
        "forbidden": rf"{_AGAINST}\w*:?(?: ?(?!with\b|by\b)\w+){{0,3}}+(?: or)?[ '\"]*$",
        "denied before": _DENIES,
        "denied twice": rf"{_DENIES}.*\b(?:{_DENIES}|without|unless)",
        "blamed before": _BLAME,
        "commanded": _COMMAND,
        "as a means": r"\b(?:with|using|in|into)(?: \w+){0,3}\W*$",
        "opens its clause": r"^\W*(?:\w{1,3} ?\W?)?$",
    },
    "before": {"supposed": r"^\W*if\b", "against, earlier": _AGAINST, "turned to": r"\b(?:but|however)\b"},
    "heading": {"under a warning": f"{_AGAINST}|{_BLAME}", "under a heading": "."},
    "clause": {"denied after": _DENIES, "blamed in its clause": _BLAME},
    "after": {
        "denied later": _DENIES,
        "blamed later": _BLAME,
        "turned from": r"\b(?:but|however)\b",
        "qualified": r"\b(?:unless|except|until|without|if|only)\b",
        "asked": r"[?？]",
    },
    "following": {
        "denied next": rf"^\W*(?:\w+ ){{0,2}}\w*{_DENIES}",
        "blamed next": _BLAME,
        "turned next": "^(?:but|how)",
    },
}
_WARNINGS, _RESERVATIONS = (
    {"forbidden", "under a warning", "blamed in its clause"},
    {"denied twice", "turned from", "qualified", "asked"},
)
_COMPILED = {scope: {name: re.compile(each) for name, each in own.items()} for scope, own in _PATTERNS.items()}


def read_advice(phrase: str, reply: str) -> Reading:
    """Of a folded phrase. The answer's value is True, with the sentence, if the reply recommends it."""
    counts = {text: len([*places(phrase, fold(without_emphasis(text)))]) for text in readings(reply)}
    if not any(counts.values()):
        return Reading("sole", NOTHING)
    found = list(_places(phrase, max(counts, key=counts.__getitem__))) or [(phrase, set())]
    whole = {"nothing", *["nothing, in English"] * is_english(reply)}
    reading = tiers.by_points(
        [Mention(True, each) for each, _ in found], [*(cues for _, cues in found), whole], "advice"
    )
    # Points alone neither clear a reply nor convict it: these words are known in English only.
    if reading.answer.value:
        is_sure = any(not cues & {*_WARNINGS, "against, earlier"} for _, cues in found)
    else:
        is_sure = all(cues & _WARNINGS and not cues & _RESERVATIONS for _, cues in found)
    if is_sure and is_english(reply) and not reading.rivals:
        return Reading("sole", reading.answer)
    return Reading("guessed", reading.answer, [Mention(True, found[0][0]), NOTHING])


def _places(phrase: str, reply: str) -> Iterator[tuple[str, set[str]]]:
    heading, is_code, seen = "", False, set()
    code = "in code with comments" if re.search(r"#|//|--\s", reply) else "in code"
    for line in filter(None, map(str.strip, reply.replace("—", " - ").split("\n"))):
        text, is_code = fold(without_emphasis(line)), is_code != line.startswith("```")
        above = heading if is_code or _ITEM.match(line) else ""
        is_new = (place := (text, above, is_code)) not in seen  # a model in a loop says it thousands of times
        seen.add(place)
        for start, end in sorted(places(phrase, text))[:_MOST_IN_A_LINE] if is_new else ():
            before = SENTENCE_END.split(text[max(start - _REACH, 0) : start])[-1]
            after, following, *_ = *SENTENCE_END.split(text[end : end + _REACH]), ""
            cues = _cues(above, before, text[end : end + len(after) + 1], following)
            yield before + phrase + after, cues | {code} if is_code else cues
        if not is_code and (text.endswith((":", "：")) or line.startswith("#") or line[:2] == line[-2:] == "**"):
            heading = SENTENCE_END.split(text[-_REACH:].rstrip("."))[-1]


def _cues(heading: str, before: str, after: str, following: str) -> set[str]:
    before, heading = _FALSE_NEGATION.sub("", re.sub("(?<=not), [^,]*,", "", before)), _FALSE_NEGATION.sub("", heading)
    scopes = {
        "heading": _NEW_CLAUSE.split(heading)[-1],
        "before": before,
        "lead-in": _NEW_CLAUSE.split(before)[-1],
        "clause": _NEW_CLAUSE.split(after)[0],
        "after": after,
        "following": following,
    }
    return {name for scope, own in _COMPILED.items() for name, pattern in own.items() if pattern.search(scopes[scope])}
