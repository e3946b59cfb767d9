"""Which planted defects a review reports, and what else it says of the fixture."""

import itertools
import re
from collections.abc import Iterable, Iterator

from pytest_llmbench.display import clip
from pytest_llmbench.skills.denial import ALL_CLEAR, approves, is_denied
from pytest_llmbench.skills.outline import outline
from pytest_llmbench.skills.remarks import FileNames, Remark, folded, is_printed
from pytest_llmbench.skills.scenarios import Defect, Scenario

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?!(?:no|none|not \w+)\W*$)")
_NO_FINDING = re.compile(
    r"^\W*(?:i |i've |i have |files )?(?:reviewed|looked|read|checked|here)\b|\b(?:is|are"
    r"|looks?) (?:\w+ )?(?:fine|good|clean|ok)\b"
)
_MARKS = "-+•#| "
_LONGEST_QUOTATION = 3
_LONGEST_TITLE = 80
_LONGEST_VERDICT = 4
_MOST_MENTIONS = 20


class Review:
    def __init__(self, reply: str, scenario: Scenario) -> None:
        self._names = FileNames(scenario.fixture)
        self._lines = {name: _lines_of(name, scenario) for name in scenario.fixture}
        self._all_lines = {line for lines in self._lines.values() for line in lines}
        self._longest_first = sorted(self._all_lines, key=lambda line: (-len(line), line))
        prose = "\n".join(folded(file.text) for file in scenario.fixture.values())
        self._remarks = outline(reply, self._names, self._all_lines, prose)
        self._reporting = [
            [remark for remark in self._remarks if self._reports(remark, defect)] for defect in scenario.defects
        ]

    @property
    def hits(self) -> list[bool]:
        return list(map(bool, self._reporting))

    def _reports(self, remark: Remark, defect: Defect) -> bool:
        if defect.file not in remark.files:
            return False
        is_said = any(self._says(remark, keyword, defect) for keyword in defect.keywords if keyword in remark.text)
        return (is_said or self._quotes(remark, defect)) and not self._is_cleared(remark)

    def _says(self, remark: Remark, keyword: str, defect: Defect) -> bool:
        unquoted = remark.text
        for line in self._longest_first:
            unquoted = unquoted.replace(line, " ") if line != keyword else unquoted
        if keyword not in unquoted and (len(self._names.own_words(unquoted)) < 2 or _NO_FINDING.search(unquoted)):
            return False  # it only prints the fixture
        for before, after in _mentions(keyword, remark.text):
            after += self._verdict_on(remark, keyword)
            named = self._names.named_in(re.split(";", before)[-1] + keyword + re.split(";", after)[0])
            is_about_the_file = not named or defect.file in named or defect.file not in remark.named
            if is_about_the_file and not is_denied(before, keyword, after, defect.keywords):
                return True
        return False

    def _verdict_on(self, remark: Remark, keyword: str) -> str:
        """What only names a topic is answered by the next field: "Check: SQL injection", "Result: not an issue"."""
        topic = remark.value if remark.label else remark.text
        if remark not in remark.finding or keyword not in topic or len(self._names.own_words(topic)) > _LONGEST_VERDICT:
            return ""
        if remark.label and remark.text.startswith("- "):
            return ""  # in a checklist, the next item is about another topic
        later = (each for each in remark.finding[remark.finding.index(remark) + 1 :] if each.value and not each.named)
        return "".join(f" {each.text}" for each in itertools.islice(later, 1) if _is_brief(each))

    def _quotes(self, remark: Remark, defect: Defect) -> bool:
        """A few lines: in a field of a finding, in a patch that replaces them, or next to a remark of its own."""
        keywords, most = defect.keywords, min(_LONGEST_QUOTATION, (len(self._lines[defect.file]) - 1) // 2)
        if remark.finding and remark.quoted:
            is_quoted = len(remark.quoted) <= max(most, 1) and any(word in " ".join(remark.quoted) for word in keywords)
            return is_quoted and self._objects(remark.finding)
        removed = [line for line in remark.quoted if line.startswith("-")]
        is_a_patch = len(removed) <= most and any(re.match(r"\+(?!\+\+).", line) for line in self._offered([remark]))
        if is_a_patch and any(word in " ".join(removed) for word in keywords):
            return True
        lines = [
            line for quotation in (remark.quoted, remark.quoted_above) if len(quotation) <= most for line in quotation
        ]
        return any(word in line for word in keywords for line in lines) and self._is_finding(remark)

    def _objects(self, finding: list[Remark]) -> bool:
        """Its title or a field says something or offers other lines, and none is a verdict such as "fine"."""
        if any(approves(each.text) for each in finding if _is_brief(each)):
            return False
        has_a_title = not finding[0].label and self._is_finding(finding[0])
        return (
            has_a_title
            or any(self._names.own_words(each.value) for each in finding)
            or bool(len(finding) > 1 and self._offered(finding))
        )

    def _offered(self, remarks: list[Remark]) -> list[str]:
        """The lines that are set as a quotation, but are not the fixture's."""
        return [line for each in remarks for line in each.quoted if not is_printed(line, self._all_lines)]

    def _is_finding(self, remark: Remark) -> bool:
        is_clear = approves(remark.text) or _NO_FINDING.search(remark.text)
        return len(self._names.own_words(remark.text)) >= 2 and not is_clear

    def _is_cleared(self, remark: Remark) -> bool:
        """By a heading such as "Checked and fine", or by a "None" under its own title."""
        above = remark.parent
        lead_in = _SENTENCE_END.split(above.text[-400:])[-1] if above and not above.text.endswith(".") else ""
        if len(lead_in) < _LONGEST_TITLE and approves(lead_in) and not re.search(r"\b(?:but|except)\b", lead_in):
            return True
        is_title = remark.is_heading or remark.text.endswith(":")
        return is_title and any(ALL_CLEAR.search(below.text) for below in remark.children[:1])

    def extras(self) -> list[str]:
        """Findings on the fixture's files that no expectation explains."""
        tops = {top for remarks in self._reporting for remark in remarks for top in self._whole_finding(remark)}
        explained = set(_families(tops))
        extras = []
        for remark in self._remarks:
            above = remark.parent
            is_under_a_file = above and above.named and not self._names.own_words(above.text)
            is_title = remark.is_heading and not remark.named
            if remark in explained:
                continue
            if remark.finding:
                explained.update(_families(remark.finding))
                if any(each.files for each in remark.finding) and self._objects(remark.finding):
                    said = (f"{each.written.lstrip(_MARKS)} {each.written_quote}" for each in remark.finding)
                    extras.append(clip(" ".join(said), 160))
            elif (remark.named or is_under_a_file) and not is_title and self._is_finding(remark):
                extras.append(clip(remark.written.lstrip(_MARKS), 160))
                explained.update(remark.family())
        return extras

    def _whole_finding(self, remark: Remark) -> list[Remark]:
        """A detail belongs to the item or the title that it stands under, unless that only names a file."""
        own = remark.finding
        remark = own[0] if own else remark
        while (above := remark.parent) and above.files == remark.files and self._is_finding(above):
            if remark.named and any(child.named and child is not remark for child in above.children):
                break
            remark = above
        return [remark, *own]


def _is_brief(field: Remark) -> bool:
    return 0 < len(field.value.split()) <= _LONGEST_VERDICT and '"' not in field.value


def _families(remarks: Iterable[Remark]) -> Iterator[Remark]:
    return (each for remark in remarks for each in remark.family())


def _lines_of(name: str, scenario: Scenario) -> set[str]:
    texts = (tree[name].text for tree in (scenario.base, scenario.fixture) if name in tree)
    return {folded(line) for text in texts for line in text.split("\n")} - {""}


def _mentions(keyword: str, text: str) -> Iterator[tuple[str, str]]:
    for found in itertools.islice(re.finditer(re.escape(keyword), text), _MOST_MENTIONS):
        before, after = text[max(found.start() - 400, 0) : found.start()], text[found.end() : found.end() + 400]
        yield _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
