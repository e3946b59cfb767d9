"""The command-line options. Their values stay text here, and are checked with the config's."""

import pytest

EXECUTION = "llmbench-execution"
SKIP_REASON = "a language model case: run it with --llm-models=NAME"

LOGGED_SKIP_REASON = "a logged reply: score it with --llm-models=logged"
REPORTS = ("markdown", "html", "json", "csv")

# A metavar of None makes a switch.
OPTIONS = [
    (
        "models",
        "A,B",
        "run the cases on these models; 'all' is the configured list; see also openai:ID and local:NAME",
    ),
    ("prompts", "A,B", "cross each model with these of the config's prompts, or 'all'; a column is MODEL+PROMPT"),
    ("endpoint", "URL", "the default OpenAI-compatible endpoint"),
    ("config", "PATH", "the config file (default: the nearest llmbench.yaml, if there is one)"),
    ("catalog", None, "run the bundled catalog; with paths, run it beside them"),
    ("category", "A,B", "select these categories exactly"),
    ("subcategory", "A,B", "select these subcategories exactly"),
    ("case", "A,B", "select these cases exactly, by id; a name selects all its rows or parameters"),
    ("list", None, "print the selected cases and the number of requests, and send nothing; --llm-json writes them"),
    ("selfcheck", None, "test the checks against the cases' example replies; offline without --llm-judge"),
    ("concurrency", "N|auto", "requests in flight, in total over all workers and endpoints"),
    ("timeout", "TIME", "the limit for one whole request, such as 120s"),
    ("max-tokens", "N", "the cap on a reply's tokens, for cases that set none"),
    ("budget", "USD", "send no request that, at the known prices, could take the cost of the run past this"),
    ("repeat", "N", "run each case N times"),
    ("temperatures", "A,B", "run each case at each of these temperatures"),
    ("sweep", None, "run each case three times at each of the model's configured temperatures"),
    ("judge", "MODEL[,FALLBACK]", "have this model judge criteria, rubrics and typed cases; 'none' for no judge"),
    ("seed", "N", "the seed for generated cases, and for the order of --llm-stop-early and --llm-race (default: 0)"),
    ("variants", "N", "ask N questions of each generated family (default: 1)"),
    ("difficulty", "LEVEL", "generate every family's questions as easy, medium, hard or expert (default: its own)"),
    ("resume", "RUN", "ask only for what this run (an id, or 'last') lacks"),
    ("rescore", "RUN", "score this run's stored replies with today's checks, offline"),
    (
        "reuse",
        None,
        "in a new run, take the replies that the store has to the very same requests, and pay for the rest",
    ),
    ("by", "A,B", "also give the means by these data columns, or by tag, difficulty or level"),
    ("no-gate", None, "leave out the gate that the config sets"),
    ("min-score", "X", "gate: fail if a model's mean is below X, not on single cases"),
    ("baseline", "RUN|FILE", "gate: fail on a drop from this run that noise does not explain"),
    ("stop-early", None, "run cases in random order, and stop once the comparison or the gate is settled"),
    ("race", None, "find the best model: run cases in random order, and stop asking each that is measurably worse"),
    ("skill", "NAME", "bench skills/NAME: the main branch's version against the working tree's"),
    ("harness", "A,B", "the coding agents to bench a skill with (default: claude)"),
    ("scenario", "A,B", "only these scenarios of the skill"),
    ("control", None, "also run the scenarios with no skill installed"),
    ("markdown", "PATH", "write a summary for a pull request; for any report, - is standard output"),
    ("html", "PATH", "write a report that opens in a browser, as one file"),
    ("executive-summary", None, "have the judge write a summary for the HTML report"),
    ("json", "PATH", "write all results as JSON, which can also be a baseline"),
    ("csv", "PATH", "write all results as CSV"),
]
DESTINATIONS = [f"llm_{name.replace('-', '_')}" for name, _, _ in OPTIONS]


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("llmbench", "language model benchmarks")
    for name, metavar, text in OPTIONS:
        if metavar:
            group.addoption(f"--llm-{name}", metavar=metavar, help=text)
        else:
            group.addoption(f"--llm-{name}", action="store_true", default=None, help=text)


def is_dry(config: pytest.Config) -> bool:
    return any(getattr(config.option, name, False) for name in ("llm_list", "collectonly", "setuponly"))


def wants_scores(config: pytest.Config) -> bool:
    """With no models, such an option scores the logged replies."""
    names = (*REPORTS, "min_score", "baseline", "by", "judge")
    return any(getattr(config.option, f"llm_{name}") is not None for name in names)


def judges_examples(config: pytest.Config) -> bool:
    """Only where the command names a judge: the config's must not make a self-check cost money."""
    return bool(config.option.llm_selfcheck and config.option.llm_judge not in (None, "none") and not is_dry(config))


def will_send(config: pytest.Config) -> bool:
    """Whether this process leads a live run."""
    given = config.option
    asked = (
        [given.llm_models, given.llm_resume, wants_scores(config) or None]
        if given.llm_rescore is None
        else [given.llm_judge]
    )
    is_offline = (
        given.llm_skill is not None or given.llm_selfcheck or is_dry(config) or all(each is None for each in asked)
    )
    return (judges_examples(config) or not is_offline) and not hasattr(config, "workerinput")


def is_used(config: pytest.Config) -> bool:
    return any(getattr(config.option, name) is not None for name in DESTINATIONS)
