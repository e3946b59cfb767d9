"""A run's plan: its trials, and what was left out on purpose."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import quote

from pytest_llmbench.analysis.baseline import Baseline
from pytest_llmbench.analysis.matching import WHOLE_ROW, hash_in
from pytest_llmbench.analysis.selection import CATALOG, Selection
from pytest_llmbench.cases.case import Case
from pytest_llmbench.cases.content import Content, former_inputs
from pytest_llmbench.cases.episodes import checked_tools
from pytest_llmbench.cases.prompt_variants import in_template
from pytest_llmbench.cases.slices import slices_of
from pytest_llmbench.engine.dispatcher.messages import Demand
from pytest_llmbench.errors import UserError
from pytest_llmbench.records.episode import EpisodeSpec
from pytest_llmbench.records.prompt import Prompt, is_system
from pytest_llmbench.records.request import Request, build_request, column_target, logged_request, why_ruled_out
from pytest_llmbench.records.settings import LOGGED, Model, Settings
from pytest_llmbench.records.trial import Trial
from pytest_llmbench.scoring.evaluators.composite import leaves

if TYPE_CHECKING:
    from pytest_llmbench.skills.scenarios import Scenario


@dataclass(frozen=True, slots=True)
class TrialParam:
    """What makes a trial of a case. `label` goes in the item's id."""

    label: str
    model: Model | None = None
    repeat: int = 0
    variant: int = 0


def trial_params(settings: Settings) -> list[TrialParam]:
    # pytest would escape anything else, and the label has to be found in the id again.
    safe, repeats, params = " !\"#$&'()*+,/:;<=>?@[]^`{|}", settings.repeats, []
    for model in (model for model in settings.models if model.name != LOGGED.name):
        name = quote(model.name, safe, errors="replace")
        swept = {f"{name}-t{temperature:g}": model.at(temperature) for temperature in model.temperatures}
        for label, own in swept.items() if settings.is_sweep else [(name, model)]:
            params += [TrialParam(label + f"-r{repeat}" * (repeats > 1), own, repeat) for repeat in range(repeats)]
    return params or [TrialParam("")]


@dataclass(slots=True)
class TrialCase:
    """A trial's case and model. It holds the checks, so it stays in the process that collected it.

    If it `needs_fixtures` its prompt is built from them, and `case` is not whole until they are set up.
    """

    case: Case
    param: TrialParam
    file: str
    position: int = 0
    needs_fixtures: bool = False
    scenario: "Scenario | None" = None
    request: Request | None = field(default=None, repr=False)

    @property
    def model(self) -> Model:
        assert self.param.model is not None
        return self.param.model

    @property
    def is_episode(self) -> bool:
        return bool(self.param.model and (self.case.target or self.param.model.application))

    @property
    def episode(self) -> EpisodeSpec | None:
        return self.case.episode_spec() if self.is_episode else None

    def first_request(self) -> Request:
        """Of a case that is no chat."""
        self.request = self.request or self.request_for(self.case.prompt)
        return self.request

    def request_for(self, prompt: Prompt) -> Request:
        if self.case.logged is not None:
            return logged_request(prompt, self.case.logged)
        return build_request(
            self.model, in_template(prompt, self.case, self.model.prompt), self.param.repeat, self.episode
        )

    def prove(self) -> None:
        """Raises Unavailable for a missing toolchain, SandboxError for a broken one, UserError for an idle harness."""
        if not self.case.languages:
            return
        from pytest_llmbench.sandbox.runner import require

        for language in sorted(self.case.languages):
            require(language)
        # The catalog's self-check has proved its harnesses.
        for check in (leaf for whole, _ in self.case.checks for leaf in leaves(whole)) if self.file != CATALOG else ():
            try:
                getattr(check, "prove", bool)()
            except UserError as error:
                raise UserError(f"{self.case.where}: {error}") from None


@dataclass(frozen=True)
class Plan:
    """`trials` are by the id of their item."""

    trials: Mapping[str, Trial]
    selection: Selection
    notes: Sequence[str] = ()
    demands: Sequence[Demand] = ()


def planned_trials(selected: Mapping[str, TrialCase], baseline: Baseline | None, by: Sequence[str]) -> dict[str, Trial]:
    former = _former_inputs(baseline, [each.case for each in selected.values()]) if baseline else {}
    trials: dict[str, Trial] = {}
    first_of: dict[tuple[str, int | None], Trial] = {}
    for name, each in selected.items():
        case = each.case
        first = first_of.get((case.id, case.variant))  # what it has worked out holds for the other models too
        trials[name] = Trial(
            first.case if first else case.id,
            case.category,
            case.subcategory,
            each.model.name,
            each.param.repeat,
            None if each.scenario else each.model.temperature,
            each.param.variant,
            each.position,
            case.must_pass,
            case.rubric is not None,
            case.task_type,
            case.title,
            case.risk,
            first.fingerprint if first else case.fingerprint(),
            each.file,
            first.content if first else _digests(case, former),
            each.scenario.score_for(each.model) if each.scenario else None,
            case.description,
            first.check_names if first else tuple(filter(None, case.check_names())),
            first.slices if first else slices_of(case, by) if by else None,
            tuple(case.tags),
        )
        first_of.setdefault((trials[name].case, case.variant), trials[name])
    return trials


def _digests(case: Case, former: Mapping[str, Sequence[str]]) -> dict[str, str] | None:
    if case.content is None:
        return None
    digests = case.content.digests()
    if case.name in former:
        digests[WHOLE_ROW] = case.content.name_by(former[case.name])
    return digests


def column_demand(model: Model) -> Demand:
    return Demand(EpisodeSpec(column_target(model)), model, model.name)


def demands_of(episodes: Iterable[TrialCase]) -> list[Demand]:
    """One for each thing that is asked of each application and world. A column's own is asked only to load."""
    demands: dict[Hashable, Demand] = {}
    for trial in episodes:
        case, model = trial.case, trial.model
        if why_ruled_out(model, case.prompt, case.episode):
            continue
        if model.application:
            demands.setdefault(model.name, column_demand(model))
            continue
        assert case.episode is not None
        own = [message for message in case.prompt.messages if not is_system(message)]
        needs = {
            "system": model.system or len(own) < len(case.prompt.messages),
            "messages": len(own) > 1 or case.episode.turns or case.prompt.images,
        }
        asked = frozenset(name for name, is_needed in needs.items() if is_needed), checked_tools(case.checks)
        if (key := (case.target, repr(case.prompt.tools), *case.episode.returns, *asked)) not in demands:
            demands[key] = Demand(case.episode_spec(), model, case.where, case.prompt.tools, *asked)
    return list(demands.values())


def _former_inputs(baseline: Baseline, cases: Iterable[Case]) -> dict[str, Sequence[str]]:
    """By name, for the rows that a baseline of format 1 knows only by a hash."""
    hashes: dict[str, set[str]] = {}
    for old in baseline.results:
        if old.content is None and (hashed := hash_in(old.case)):
            hashes.setdefault(old.name, set()).add(hashed)
    rows: dict[str, list[Content]] = {}
    for case in cases:
        if case.content and case.name in hashes:
            rows.setdefault(case.name, []).append(case.content)
    return {name: former_inputs(own, hashes[name]) for name, own in rows.items()}


def deselected(found: Iterable[Case], selected: Sequence[Case]) -> list[str]:
    """As briefly as it can be said. A row with no id of its own may have had any other, so its name stands for it."""
    ids, names = {case.id for case in selected}, {case.name for case in selected}
    groups = {case.group for case in selected}
    left_out = set()
    for case in (case for case in found if case.id not in ids):
        has_own_id = not (case.content and (hash_in(case.id) or case.content.is_positional(case.variation)))
        left_out |= {case.id if case.name in names and has_own_id else case.name, *({case.group} - groups)}
    return sorted(left_out)


def keyword_hints(expression: str, found: Sequence[Case]) -> list[str]:
    """`-k` matches inside words, which surprises where a word is also the name of a category."""
    hints = []
    for word in dict.fromkeys(re.findall(r"[^\s()]+", expression.lower())):
        field = next(
            (f for f in ("category", "subcategory") if any(getattr(c, f).lower() == word for c in found)), None
        )
        others = {case.id: case for case in found if field and getattr(case, field).lower() != word}.values()
        longer = Counter(filter(None, (_word_holding(word, case) for case in others)))
        if longer:
            hints.append(
                f"-k matches inside words, so {word!r} also stands for {longer.total():,} other cases, such as those "
                f"of {longer.most_common(1)[0][0]!r}; --llm-{field}={word} selects that {field} alone"
            )
    return hints


def _word_holding(word: str, case: Case) -> str | None:
    names = [name.lower() for name in (case.category, case.subcategory, *sorted(case.keywords))]
    return None if word in names else next((name for name in names if word in name), None)
