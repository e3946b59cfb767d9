"""The options that a reply names, of which one may be its answer."""

import functools
import re
from collections.abc import Iterator, Sequence

from pytest_llmbench.scoring.extract import tiers
from pytest_llmbench.scoring.extract.markers import lowered
from pytest_llmbench.scoring.extract.mentions import Mention, Reading, with_hedges, within_reach
from pytest_llmbench.scoring.extract.text import fold, layers, plain_spacing, plain_typography
from pytest_llmbench.scoring.extract.vocabulary import any_of
from pytest_llmbench.scoring.extract.words import is_whole

_LISTED = re.compile(
    rf"[*_`)\"'」]*(?:,? ?(?:{any_of('or_')}|and\b)(?: maybe| possibly)?(?: an?| the)? ?| ?[/、] ?|(?P<comma>, ))"
    r"(?:option )?[*_`(\"'「]*",
    re.I,
)
# "A" opens a sentence as an article, and "I" and "no" stand anywhere, unless the next word shows an option.
_ORDINARY_WORD = re.compile(r"'| (?!(?:is|and|or|because|since)\b)[*_\"]*[^\W_A-Z]")
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])[\s*_\"-]*$")
_LETTERED = re.compile(r"(?<!\w)([A-Za-z])[).:] +((?:(?! \(?[A-Za-z][).:] )[^\n]){2,80})")
_NEGATION = re.compile(any_of("not_"))
_SHORTEST_STEM, _OUTRIGHT = 4, 3


@functools.lru_cache(maxsize=256)  # every row of a case has the same
def options_of(names: tuple[str, ...]) -> "Options":
    return Options(names)


class Options:
    def __init__(self, options: Sequence[str]) -> None:
        self._by_folded = {fold(option): option for option in options}
        # Folding respells some letters, such as ß.
        names = {*self._by_folded, *(plain_spacing(each) for each in options if not each.isascii())}
        forms = [
            rf"(?-i:{name.upper()})|{name}(?=\))|(?<=option ){name}" if _is_a_letter(name) else re.escape(name)
            for name in sorted(names, key=lambda name: (-len(name), name))
        ]
        self._names = re.compile(
            rf"(?<![a-z\d°])(?<![a-z\d][-.'])(?:{'|'.join(forms)})(?![a-zà-ž\d+#]|[-.][a-z\d])", re.I
        )

    def read_answer(self, reply: str, question: str = "") -> Reading:
        text = plain_typography(within_reach(reply, question).replace("—", " - "))
        for layer in layers(text):
            if option := self._by_folded.get(fold(layer)) or self._by_folded.get(fold(layer).strip("()[] ")):
                return Reading("marked", Mention(option, option))
        text = re.sub(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]{0,80})\}", r"\1", text)
        named = with_hedges(text, list(self._named(text)), functools.partial(_is_joined, text))
        mentions = [*named, *self._reworded(lowered(text), question, {each.value for each in self._named(text)})]
        reading = tiers.read(text, question, sorted(mentions, key=lambda each: each.start), "option")
        is_outright = reading.tier == "marked" or (reading.answer.value and reading.answer.start < _OUTRIGHT)
        return reading if is_outright else reading._replace(others=[*reading.others, *self._implied(text)])

    def _implied(self, text: str) -> Iterator[Mention]:
        """Yes and no can be said in any words. Only a negation stands in the reply, and so has a text."""
        if len(self._by_folded) == 2 and any(map(_NEGATION.fullmatch, self._by_folded)):
            for name, option in self._by_folded.items():
                yield Mention(option, option if _NEGATION.fullmatch(name) and _NEGATION.search(fold(text)) else "")

    def _named(self, text: str) -> Iterator[Mention]:
        for found in self._names.finditer(text):
            is_a_word = found[0] in ("A", "I", "no", "No") and _ORDINARY_WORD.match(text, found.end())
            if is_a_word and (
                found[0] != "A" or _SENTENCE_START.search(text[max(found.start() - 12, 0) : found.start()])
            ):
                continue
            if (option := self._by_folded.get(fold(found[0]))) and (
                (len(found[0]) == 1 and found[0].isascii()) or is_whole(text, *found.span())
            ):
                yield Mention(option, option, *found.span())

    def _reworded(self, text: str, question: str, named: set[object]) -> Iterator[Mention]:
        """Those that it has in another form, or as the words that the question gives to their letter."""
        worded = {
            letter.lower(): fold(words).strip(" .,;?") for letter, words in _LETTERED.findall(within_reach(question))
        }
        for name, option in self._by_folded.items():
            words = re.sub("^(?:an?|the) ", "", worded.get(name, name if len(name) >= _SHORTEST_STEM else ""))
            stem = words[: max(len(words) - 2, _SHORTEST_STEM)] if words[-1:].isalpha() else words
            pattern = rf"(?<![a-z\d]){re.escape(stem).replace('_', '[ _]')}(?!\d)\w{{0,4}}"
            if stem and option not in named and (found := re.search(pattern, text)):
                yield Mention(option, option, *found.span(), "reworded")


def _is_a_letter(name: str) -> bool:
    return len(name) == 1 and name.isascii() and name.islower()


def _is_joined(text: str, one: Mention, other: Mention) -> bool:
    link = _LISTED.fullmatch(text, one.end, other.start)
    return bool(link and not (link["comma"] and re.match(r" (?!and\b|or\b)\w", text[other.end : other.end + 6])))
