"""What the user left out of a run on purpose. Any other case that a baseline has and the run lacks is missing."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch

from pytest_llmbench.records.trial import Trial, TrialId

CATALOG = "<catalog>"
"""The `file` of a bundled case, which lies wherever the package is installed."""


@dataclass(frozen=True)
class Selection:
    """`deselected` holds ids, names and `category/subcategory` groups. Paths are from the project's folder.

    A selection that `is_by_name` collected only what it names, so nothing is known of the rest. Nobody chose the
    `skipped_files`, which skipped themselves as they were imported, or the baseline's `lost_files`. `given` is the
    same for two commands that ask for the same cases, and one that `has_filters` gives `-k` or the like.
    Only cases that were left out have the gate's `deselected_checks`.
    """

    deselected: Sequence[str] = ()
    paths: Sequence[str] = (".", CATALOG)
    ignored: Sequence[str] = ()
    has_own_paths: bool = False
    is_by_name: bool = False
    skipped_files: Sequence[str] = ()
    lost_files: Sequence[str] = ()
    given: str = ""
    has_filters: bool = False
    difficulty: str | None = None
    deselected_checks: Sequence[str] = ()

    @functools.cached_property
    def _deselected(self) -> frozenset[str]:
        return frozenset(self.deselected)

    def against(self, baseline: "Selection") -> "Selection":
        """The baseline's own command leaves none of its cases out, though another plugin may."""
        if not self.given or self.given != baseline.given:
            return self
        return Selection(() if self.has_filters else self.deselected)

    def leaves_out(self, trial: Trial, groups: Collection[str]) -> bool:
        """`groups` are those of the run's own cases. They stand in where a trial of format 1 names no file."""
        if self.is_by_name or not self._deselected.isdisjoint([trial.case, trial.name, trial.group]):
            return True
        if trial.file is None:
            return self.has_own_paths and trial.group not in groups
        if trial.file == CATALOG:
            return CATALOG not in self.paths
        is_ignored = any(fnmatch(trial.file, each) or fnmatch(trial.file, f"{each}/*") for each in self.ignored)
        is_named = any(path == "." or f"{trial.file}/".startswith(f"{path}/") for path in self.paths)
        return is_ignored or not (is_named or trial.file in self.lost_files)

    @property
    def is_narrow(self) -> bool:
        return bool(self.deselected or self.is_by_name)


@dataclass(frozen=True)
class Extent:
    """How much of the suite a run's results cover: what was selected, and what of that never ran."""

    unrun: Sequence[TrialId] = ()
    stopped_early: bool = False
    selection: Selection = field(default_factory=Selection)
    dropped: Sequence[str] = ()
