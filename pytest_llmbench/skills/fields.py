"""Findings that are written as labelled fields. They are known by their form, whatever the labels say."""

import re
from collections import Counter
from collections.abc import Iterator, Set

from pytest_llmbench.skills.remarks import BOLD_DEPTH, DEEPEST, LEADING_PLACE, TEXT_DEPTH, FileNames, Remark, is_printed

_LABEL = r"[^\W\d]+(?:[ /-][^\W\d]+){0,2}"
# After a bullet or a line number: "Label: ", the first of a row's two cells, or a symbol that stands for a label.
FIELD = re.compile(
    r"(?:[-+•] |\d{1,3}[.)] )?(?:(?:line |l)\d[\d-]*\W{1,3})?"
    rf"""(?:[^\w#|]{{0,4}}({_LABEL})(?: \([^()]{{1,40}}\))?"?:(?: |$)"""
    rf"""|\| ({_LABEL}) \| (?=[^|]*\|$)|([^\w\0-\u25ff]+) )"""
)
_ASIDE = re.compile(r" \([^()]{1,40}\)$")
_FEWEST_WORDS_QUOTED = 4
_MOST_FIELDS = 20


def join_fields(remarks: list[Remark], names: FileNames, printed: Set[str], prose: str) -> None:
    """Labelled remarks in a row are one finding if one quotes the fixture or gives a place, or if the labels recur.

    Otherwise each is a finding of its own, such as "Unused import: ..." and "Dead code: ...".
    """
    bold = Counter(each.text for each in remarks if each.depth == BOLD_DEPTH and not each.named)
    for each in remarks:
        if each.depth == BOLD_DEPTH and bold[each.text] > 1 and re.fullmatch(_LABEL, each.text):
            each.label, each.text, each.written = each.text, f"{each.text}:", f"{each.written}:"
    rows = list(_labelled_rows(remarks))
    shapes = Counter(_shape(row) for _, records in rows for row in records)
    for before, records in rows:
        is_title = before and (before.named or before.depth != TEXT_DEPTH)
        for record in records:
            _set_quotations_apart(record, printed, prose)
            places = [each.named for each in record if _gives_a_place(each, names)]
            recurs = len(record) > 1 and shapes[_shape(record)] > 1
            if not (recurs or len(places) == 1 < len(record) or any(each.quoted for each in record)):
                continue
            finding = [before, *record] if before and is_title and len(records) == 1 else record
            for each in finding:
                each.finding, each.placed = finding, places[0] if len(places) == 1 else set()
            for each in record:
                # Markup does not show that fields belong under their title, and that nothing belongs under them.
                each.depth, each.is_heading = DEEPEST + 1, False


def _gives_a_place(remark: Remark, names: FileNames) -> bool:
    return bool(remark.named and (LEADING_PLACE.match(remark.text) or not names.own_words(remark.value)))


def _is_bare(remark: Remark) -> bool:
    return remark.text.endswith(":") and not remark.quoted


def _shape(record: list[Remark]) -> tuple[str, ...]:
    return tuple(each.label for each in record[:2])


def _labelled_rows(remarks: list[Remark]) -> Iterator[tuple[Remark | None, list[list[Remark]]]]:
    """Each row with the remark before it, cut wherever a label comes again."""
    before: Remark | None = None
    records: list[list[Remark]] = []
    for remark in remarks:
        if _is_bare(remark) and any(each.depth > TEXT_DEPTH for each in remark.children[:1]):
            remark.label = ""  # it leads into a list
        last = records[-1][-1] if records else None
        is_a_value = last and last.label and _is_bare(last) and not remark.label and remark.parent is last
        fits = last and len(records[-1]) < _MOST_FIELDS and all(each.label != remark.label for each in records[-1])
        if is_a_value or (remark.label and fits):
            records[-1].append(remark)
        elif remark.label:
            records.append([remark])
        else:
            if records:
                yield before, records
            before, records = remark, []
    if records:
        yield before, records


def _set_quotations_apart(record: list[Remark], printed: Set[str], prose: str) -> None:
    """A part of an earlier field's quotation is no quotation, but the same with words taken out."""
    quotations: list[str] = []
    for each in record:
        labelled = FIELD.match(each.text) if each.label else None
        label, each.value = (labelled[0], each.text[labelled.end() :]) if labelled else ("", each.text)
        bare = _ASIDE.sub("", each.value).strip("\"'.,… ")
        is_shortened = any(bare in earlier and bare != earlier for earlier in quotations)
        is_a_line = is_printed(each.value, printed)
        if (is_a_line or (len(bare.split()) >= _FEWEST_WORDS_QUOTED and bare in prose)) and not is_shortened:
            quotations.append(bare)
            each.quoted, each.text, each.value = [each.value, *each.quoted], label.strip(), ""
