"""What a review is made of: remarks, names of the fixture's files, and lines of them."""

import posixpath
import re
from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass, field

from pytest_llmbench.scoring.extract.text import fold, plain_spacing, without_emphasis

_PATH = re.compile(r"[\w.@+/\\-]+")
_LISTING_MARK = re.compile(r"^(?:[\w./-]+\.\w+[:-] ?|(?:line |l)?\d+[:|→.)-]? ?\|? ?|[-+>|] ?)")
LEADING_PLACE = re.compile(r"[\W\d]{0,20}(?:\w{1,10}\W{1,4})?[\w/.-]{1,200}\.\w")
_FILLER = re.compile(
    r"\b(?:lines?|l|files?|location|path|where|in|at|of|the|here|is|are|contents?|cat|diff|git|a|b"
    r"|reads|says|contains|comments?|findings?)\b"
)


class FileNames:
    """Finds the fixture's files in text, by their paths or by an ending that only one of them has."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = {fold(path): path for path in paths}
        self._spaced = [name for name in self._paths if not _PATH.fullmatch(name)]
        self._endings: dict[str, list[str]] = {}
        for name, path in self._paths.items():
            for ending in _endings(name):
                self._endings.setdefault(ending, []).append(path)

    def named_in(self, folded: str) -> set[str]:
        odd = {self._paths[name] for name in self._spaced if posixpath.basename(name) in folded}
        return odd | set(filter(None, map(self._file, _PATH.findall(folded))))

    def own_words(self, folded: str) -> list[str]:
        """What is said besides naming a place."""
        rest = _PATH.sub(lambda found: " " if self._file(found[0]) else found[0], folded)
        return re.findall(r"[^\W\d_]{2,}", _FILLER.sub(" ", rest))

    def _file(self, word: str) -> str | None:
        name = word[-300:].replace("\\", "/").rstrip(".-").removeprefix("./").strip("_")
        whole = next((self._paths[ending] for ending in _endings(name) if ending in self._paths), None)
        owners = self._endings.get(name, [])
        return whole or (owners[0] if len(owners) == 1 else None)


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


@dataclass(eq=False)
class Remark:
    """A heading, a list item, a table row or a paragraph. `quoted` is the code block or quotation under it.

    One of the form `label: value` may be a field. `finding` then has all that belong together, and their title.
    """

    text: str
    depth: int
    parent: "Remark | None" = None
    named: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    quoted: list[str] = field(default_factory=list)
    children: list["Remark"] = field(default_factory=list)
    is_heading: bool = False
    quoted_above: list[str] = field(default_factory=list)
    label: str = ""
    value: str = ""
    finding: list["Remark"] = field(default_factory=list)
    placed: set[str] = field(default_factory=set)
    """The file that a field of its finding gives as the place."""
    written: str = ""
    written_quote: str = ""
    """Its text and the first line quoted under it, in their own case. All other texts are folded."""

    @property
    def files_near(self) -> bool:
        return bool(self.named or (self.parent and self.parent.files_near))

    def family(self) -> Iterator["Remark"]:
        yield self
        for child in self.children:
            yield from child.family()


BOLD_DEPTH, PLACE_DEPTH, TEXT_DEPTH, DEEPEST = 7, 8, 9, 40


def folded(line: str) -> str:
    return fold(without_emphasis(line))


def as_written(line: str) -> str:
    return plain_spacing(without_emphasis(line))


def is_printed(text: str, printed: Set[str]) -> bool:
    return not printed.isdisjoint(_without_marks(text))


def _without_marks(text: str) -> Iterator[str]:
    """The line, and what is left as each mark of cat -n, grep, a diff or a quotation comes off."""
    for _ in range(4):
        yield from (text, text.strip("\"'"), text.removeprefix('"').removesuffix('"'))
        text = _LISTING_MARK.sub("", text, count=1)
