"""The numbers in a reply, of which one may be its answer. Those that it was given, or works on from, are weak."""

import functools
import re
from collections.abc import Hashable
from dataclasses import replace

from pytest_llmbench.scoring.extract import tiers
from pytest_llmbench.scoring.extract.mentions import Mention, Reading, Weakness, with_hedges, within_reach
from pytest_llmbench.scoring.extract.numerals import NUMERAL, plain_numerals, value_of, with_digits
from pytest_llmbench.scoring.extract.vocabulary import any_of, is_english

_LIST_NUMBER = re.compile(
    r"^[ *#]{0,8}+(?:\d{1,2}[.)]\**[ ](?=\S.*\n)|(?<=\n)\d{1,2}[.)][ ]|[^\W\d]{2,9}[ ]\d[*]*[:.](?!\d))|\[\^?\d{1,3}\]",
    re.M,
)
_PART_OF_A_NAME = re.compile(r"-\d\d-\d|[a-z]+\d|[ ]?(?:π|\\pi|√|\\sqrt)|![ ][a-z]")
_INSIDE_A_TERM = re.compile(r"(?:√|sqrt|frac|\})[({]?$|± ?$")
_UNIT = r"(?:[ ]?(?:[%€£$°]|[^\W\d]{1,12}(?:/\w+)?))?"
_OPERATOR = r"(?:[+×÷·]|(?<!\*)\*(?!\*)|(?<=[ ])[-x/](?=[ ]))"
_OPERAND_BEFORE = re.compile(rf"(?:[\d)]{_UNIT}[ ]?{_OPERATOR}|[a-z][ ][+×÷])[ ($]*$")
_OPERAND_AFTER = re.compile(rf"{_UNIT}\)?[ ]?{_OPERATOR}[ (]*[$€£]?\d|-\d[\d.]*[ ]?=")
_OR = re.compile(
    rf"[*_`]*(?P<unit>[ ]?(?:%|[^\W\d]+?))??[*_`]*,?[ ]?(?P<word>{any_of('or_')})[ ]?(?:[^\W\d]+[ ])?[*_`]*"
)
_DECIMAL_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})(?![\d,])|(?<![\d.])\d{1,3}\.\d{3}[.,]\d")
_DECIMAL_POINT = re.compile(r"\d\.(?:\d\d?|\d{4,})(?![\d.])|\d,\d{3}[.,]\d")
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@functools.lru_cache(maxsize=64)  # a reply is read ahead of its trial too
def read_answer(reply: str, question: str = "") -> Reading:
    text, asked = plain_numerals(within_reach(reply, question)), plain_numerals(within_reach(question))
    written = _LIST_NUMBER.sub(lambda found: re.sub(r"\d", "#", found[0]), text)
    mentions = _mentions(text := with_digits(written), asked)
    if len(mentions) > 1:
        in_digits = {each.value for each in (mentions if text == written else _mentions(written, asked))}
        given = {each.value for each in _mentions(with_digits(asked), text)}
        used = {each.value for each in mentions if _is_operand(text, each)}
        mentions = [
            replace(each, weakness=_weakness(each.value, given, used, in_digits))
            for each in mentions
            if not _is_operand(text, each)
        ] or [Mention(None, "a sum that is not worked out")]
    is_joined = functools.partial(_is_joined, text, is_english(text + asked))
    return tiers.read(text, asked, with_hedges(text, mentions, is_joined), "number")


def _weakness(value: Hashable, given: set[Hashable], used: set[Hashable], in_digits: set[Hashable]) -> Weakness:
    return "given" if value in given else "used" if value in used else "" if value in in_digits else "reworded"


def _mentions(text: str, context: str) -> list[Mention]:
    found, has_commas = [], functools.cache(lambda: _has_decimal_commas(f"{text}\n{context}"))
    for numeral in NUMERAL.finditer(text):
        is_a_part = _PART_OF_A_NAME.match(text, numeral.end()) or _INSIDE_A_TERM.search(
            text[max(numeral.start() - 6, 0) : numeral.start()]
        )
        if is_a_part or (value := value_of(numeral)) is None:
            continue
        other = value * int(numeral["below"]) if re.fullmatch(r"\d*[05]", numeral["below"] or "") else None  # a rating
        if _EITHER_MARK.fullmatch(digits := numeral["digits"] or "") and has_commas() is not False:
            value, other = value * 1000 if "." in digits else value / 1000, None if has_commas() else value
        found.append(Mention(value, numeral[0], *numeral.span(), other_value=other))
    return found


def _has_decimal_commas(text: str) -> bool | None:
    """None where only its language suggests so: it is written in Latin, Greek or Cyrillic letters, and not English."""
    if (is_shown := bool(_DECIMAL_COMMA.search(text))) != bool(_DECIMAL_POINT.search(text)):
        return is_shown
    return None if len(re.findall("[a-z\u00df-\u04ff]{3,}", text[:2000])) > 2 and not is_english(text) else False


def _is_operand(text: str, number: Mention) -> bool:
    return bool(
        _OPERAND_AFTER.match(text, number.end) or _OPERAND_BEFORE.search(text[max(number.start - 20, 0) : number.start])
    )


def _is_joined(text: str, in_english: bool, one: Mention, other: Mention) -> bool:
    """ "24 or 32", "20-24" and "3, 8 and 9" are no single number. "90 minutes or 1.5 hours" says one thing twice."""
    between = text[one.end : other.start]
    if between == " and ":
        return bool(re.search(r"(?:\d,|etween) $", text[max(one.start - 9, 0) : one.start]))
    link = _OR.fullmatch(between)
    if link and re.match(r" \w+(?: and)? \d", text[other.end : other.end + 20]):  # 3.6 hours, or 3 hours 36 minutes
        return False
    if link and "/" in one.text and "/" not in other.text:  # a fraction, and its decimal
        return False
    if not link or (link["word"] != "or" and (in_english or "out of" in between)):
        return between in ("-", "~", "〜") or (
            between == ", " and bool(re.match(r",? and \d|, \d", text[other.end :][:8]))
        )
    unit = re.match(r"[*_` ]*(%|[^\W\d]*)", text[other.end : other.end + 30])
    own, its = (link["unit"] or "").strip(), unit[1] if unit else ""
    return own == its or not ((own and its) or "%" in (own, its))
