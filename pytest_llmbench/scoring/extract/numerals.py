"""The ways in which a number is written, read exactly. Reply text is never evaluated."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from pytest_llmbench.scoring.extract.text import plain_typography

_MAX_EXPONENT = 400
_SCALES = {
    3: "thousand|tausend|mil|тыс(?:яч[аи]?)?|ribu|nghìn|ngàn|हज़?ार",
    5: "lakhs?|लाख",
    6: "million(?:en|s)?|mio|mill[oó]n(?:es)?|milion[eiy]?|milh(?:ão|ões)|miljoe?n(?:er)?|milyon|mln|млн"
    "|миллион(?:а|ов)?|juta|triệu|مليون|ล้าน",
    7: "crores?|करोड़",
    9: "billion|milliard(?:en?|s)?|mrd|млрд",
    12: "trillion",
}
_MYRIADS = dict(zip("千천万萬만亿億억", [10**3] * 2 + [10**4] * 3 + [10**8] * 3, strict=True))
_IN_MYRIADS = re.compile(
    r"(?<![\d.,])(?:\d[\d,]{0,12}(?:\.\d{1,9})?[千천]?[千천万萬만亿億억](?![克米卡瓦])(?: (?=\d))?){1,4}"
    r"(?:\d,?\d{0,3}(?<!,)(?!\d))?"
)
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SPELLED = re.compile(
    rf"\b(?={'|'.join(sorted({word[:3] for word in _WORDS}))})"  # most words need none of the tests that follow
    r"(?:(?<!no )(?<!any )(?<!which )(?<!the )(?<!this )(?<!that )|(?=[a-z]+-[a-z])|(?!one|two))"  # nor is "the one"
    rf"(?:{_WORD})(?:[- ](?:and )?(?:{_WORD}|hundred)){{0,4}}\b",
    re.IGNORECASE,
)

NUMERAL = re.compile(
    r"""(?=[-+$€£¥₹.\dmn])(?<![a-z\d_.^/])(?<![a-z]-)(?<!\d[:,])
    (?P<sign>(?<![)\]%])-|\+|minus[ ]|negative[ ])?[$€£¥₹]?(?P<late_sign>(?<=[$€£¥₹])-)?
    (?>(?P<radix>0x[0-9a-f_]{1,300}|0b[01_]{1,1000}|0o[0-7_]{1,300})(?![\w])
      |(?:(?P<whole>\d{1,30})[ ](?=\d{1,2}/\d))?
       (?:(?P<european>\d{1,3}(?:[. ']\d{3}){1,20},\d{1,30}|\d{1,3}(?:\.\d{3}){2,20}(?![\d.]\d)
                      |(?:0,\d{1,30}|\d{1,30},(?:\d{4,30}|\d{1,2})|\d{4,30},\d{3})(?!,?\d))
         |(?P<digits>(?:\d{1,3}(?:,\d\d){0,9}(?:,\d{3}){1,100}(?!\d)|\d{1,3}(?:[ _']\d{3}){1,100}(?!\d)|\d{1,400})
                     (?:\.\d{1,400})?|\.\d{1,400}))
       (?:e(?P<exponent>[-+]?\d{1,9})|[ ]?[×x*·][ ]?10\^(?P<tens>[-+]?\d{1,9})|\^(?P<power>-?\d{1,9})
         |[ ]?/[ ]?(?P<below>\d{1,400}(?:\.\d{1,30})?)(?!,\d))?
    )(?![\d^]|[.:/,]\d)
    (?:(?P<letter>(?-i:[kK]|(?<=[\d])M))(?![\w/])|[ ](?P<scale>"""
    + "|".join(_SCALES.values())
    + r")(?!\w))?",
    re.VERBOSE | re.IGNORECASE,
)

_PLAIN_DECIMAL = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_SUPERSCRIPTS = re.compile("(?<=[0-9])[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_FROM_SUPERSCRIPT = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")
_MARKS = {"٫": ".", "٬": "'", "٪": "%", "．": ".", "％": "%"}
_OTHER_DIGIT = re.compile(rf"(?![0-9])\d|[{''.join(_MARKS)}]")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_LATEX = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\{,\}", ","),
        (r"\\(?:left|right|displaystyle)\b|\\!|\^\{?\\circ\}?", ""),
        (r"\\(?:[,;: ]|quad\b|[()\[\]])", " "),
        (r"\\(?:text(?!bf)|mathrm|mathit|mbox|operatorname)\{([^{}]{0,200})\}", r"\1"),
        (r"\\(?:textbf|mathbf|boldsymbol)\{([^{}]{0,200})\}", r"**\1**"),
        (r"\\[dt]?frac\{(-?[\d.,]{1,40})\}\{([\d.]{1,40})\}|\\[dt]?frac(\d)(\d)", r"\1\3/\2\4"),
        (r"\\(?:times|cdot)\b", "×"),
        (r"\\approx\b", "≈"),
        (r"\\pm\b", "±"),
        (r"\\([%$])", r"\1"),
    ]
]
_CURRENCY_IN_LETTERS = re.compile(r"\b[A-Z][A-Za-z]{0,2}(?=\d{1,3}[.,]\d\d)")  # Rp6.500 is an amount, and MD5 a name
_MIXED_FRACTION = re.compile(r"(?<=\d)(?=\\[dt]?frac)")
_BRACED_POWER = re.compile(r"\^[{(]([-+]?\d{1,9})[})]")


def plain_numerals(text: str) -> str:
    """Rewrite typography and LaTeX so that `NUMERAL` reads them."""
    text = _CURRENCY_IN_LETTERS.sub(r"\g<0> ", text)
    if not text.isascii():
        text = plain_typography(text.replace("—", " - ")).replace("⁄", "/")
        text = _SUPERSCRIPTS.sub(lambda found: "^" + found[0].translate(_FROM_SUPERSCRIPT), text)
        text = _VULGAR.sub(lambda found: " " + unicodedata.normalize("NFKD", found[0]).replace("⁄", "/"), text)
        text = _OTHER_DIGIT.sub(lambda found: _MARKS.get(found[0]) or str(int(found[0])), text.replace("  ", " "))
        text = _IN_MYRIADS.sub(_without_myriads, text)
    if "\\" in text or "{,}" in text:
        text = _MIXED_FRACTION.sub(" ", text) if "frac" in text else text
        for pattern, plain in _LATEX:
            text = pattern.sub(plain, text)
    return _BRACED_POWER.sub(r"^\1", text) if "^" in text else text


def _without_myriads(found: re.Match[str]) -> str:
    """1億2000万 and 3만 5천 in plain digits."""
    parts = re.findall(r"([\d.]+)([^\d. ]*)", found[0].replace(",", ""))
    amounts = (Decimal(digits) * math.prod(_MYRIADS[unit] for unit in units) for digits, units in parts)
    return f"{sum(amounts, Decimal()).normalize():f}"


def with_digits(text: str) -> str:
    """Write whole numbers below a thousand, given in English words, in digits."""

    def digits(found: re.Match[str]) -> str:
        total = 0
        for word in re.findall(rf"hundred|{_WORD}", found[0].lower()):
            total = total * 100 if word == "hundred" else total + _WORDS[word]
        return str(total)

    return _SPELLED.sub(digits, text)


def value_of(numeral: re.Match[str]) -> Fraction | None:
    """None for a division by zero, or an exponent too large to be an answer."""
    try:
        if numeral["radix"]:
            value = Fraction(int(numeral["radix"], 0))
        elif numeral["european"]:
            value = Fraction(re.sub("[. ']", "", numeral["european"]).replace(",", "."))
        else:
            value = Fraction(re.sub("[, _']", "", numeral["digits"]))
        exponent = int(numeral["exponent"] or numeral["tens"] or numeral["power"] or 0)
        if abs(exponent) > _MAX_EXPONENT:
            return None
        value = value**exponent if numeral["power"] else value * Fraction(10) ** exponent if exponent else value
        if numeral["below"]:
            value = value / Fraction(numeral["below"]) + int(numeral["whole"] or 0)
    except (ValueError, ZeroDivisionError):
        return None
    if numeral["scale"]:
        value *= 10 ** next(power for power, words in _SCALES.items() if re.fullmatch(words, numeral["scale"], re.I))
    elif numeral["letter"] and (numeral["letter"] == "k" or re.search("[$€£¥₹]", numeral[0])):  # 300K is a temperature
        value *= 10**6 if numeral["letter"] == "M" else 1000
    return -value if numeral["late_sign"] or numeral["sign"] not in (None, "+") else value


def read_number(text: str) -> Fraction | None:
    """A number on its own, as typed in a case or a spreadsheet: `1,250.00`, `$5`, `35%`, `3/4`."""
    if _PLAIN_DECIMAL.fullmatch(text):
        return Fraction(*Decimal(text).as_integer_ratio())
    numeral = NUMERAL.fullmatch(plain_numerals(text).strip().rstrip("%€£ "))
    return value_of(numeral) if numeral else None
