"""Writes docs/catalog.md from the cases themselves. A test keeps the page current."""

import inspect
from collections import Counter
from pathlib import Path

from pytest_llmbench.cases.catalog import ROOT, VariantKey, catalog_cases, catalog_entries
from pytest_llmbench.cases.selfcheck import solved
from pytest_llmbench.engine.cost import likely_tokens
from pytest_llmbench.records.prompt import transcript
from pytest_llmbench.records.settings import DIFFICULTIES
from pytest_llmbench.scoring.evaluators.composite import leaves

PAGE = Path(__file__).parent.parent / "docs" / "catalog.md"
MARK = "<!-- Below this line the page is written by: python benchmarks/catalog_page.py -->\n"
KINDS = ("run", "tool call", "number", "JSON", "keywords")


def kind_of(case):
    """A core case has its checks in its body, so there the source tells."""
    names = " ".join(type(leaf).__name__ for check, _ in case.checks for leaf in leaves(check)) or case.checks_text()
    if case.languages:
        return "run"
    if case.prompt.tools:
        return "tool call"
    if (case.category == "starter" and "JSON" not in names) or any(
        name in names for name in ("Contains", "Regex", "NotRecommends")
    ):
        return "keywords"
    return "number" if "Numeric" in names else "JSON"


def tokens(cases):
    """At four characters a token, to the nearest thousand."""
    characters = sum(len(transcript(case.prompt.messages)) + len(str(case.prompt.tools or "")) for case in cases)
    return f"{round(characters / 4, -3):,.0f}"


def table(headers, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [headers, ["---"] * len(headers), *rows])


def counts(name, cases):
    traits = Counter(trait for case in cases for trait in (case.difficulty, kind_of(case)))
    families = sum(case.variant is not None for case in cases)
    return [name, len(cases), families, *(traits[trait] for trait in (*DIFFICULTIES[:3], *KINDS))]


def world_rows():
    for path in sorted(ROOT.glob("worlds/test_*.py")):
        entries, cells = catalog_entries(path), []
        for level in DIFFICULTIES:
            ways = [solved(entry.case(VariantKey(0, 0, level)))[1] for entry in entries]
            read = sum(likely_tokens(prompt) for way in ways for prompt, _ in way) / len(ways)
            cells.append(f"{sum(map(len, ways)) / len(ways):.0f} / {read / 1000:.0f}k")
        about = inspect.getdoc(inspect.getmodule(entries[0].function)).partition("\n\n")[0]
        yield [path.stem[5:].replace("_", "-"), " ".join(about.split()), *cells]


def generated():
    everything = [case for case in catalog_cases() if not case.solver]
    typed, plain = ([case for case in everything if bool(case.task_type) is wanted] for wanted in (True, False))
    places = sorted({(case.category, case.subcategory) for case in plain})
    rows = [counts("/".join(at), [case for case in plain if (case.category, case.subcategory) == at]) for at in places]
    long_inputs = [case for case in plain if "long-input" in case.tags]
    libraries = [
        [name, count, ", ".join(sorted({case.task_type for case in typed if case.subcategory == name}))]
        for name, count in sorted(Counter(case.subcategory for case in typed).items())
    ]
    return f"""
## Cases

The software cases and the starter set. `families` says how many of the cases are generated. The next three columns \
count the cases by difficulty. The last five count them by what is checked: code that is run, a tool call, a number, \
JSON, or words in the reply.

{table(["subcategory", "cases", "families", *DIFFICULTIES[:3], *KINDS], [*rows, counts("**all**", plain)])}
## The worlds

Each cell gives the size of an average episode, when the solver plays it with one tool call in each step. "8 / 9k" \
means 8 requests to the model, with 9,000 input tokens in all. A real model may take more steps.

{table(["world", "what it simulates", *DIFFICULTIES], world_rows())}
## Typed libraries

A library is a file of [typed cases](task-types.md) from one field. Select one with `--llm-subcategory=legal`.

{table(["library", "cases", "task types"], [*libraries, ["**all**", len(typed), ""]])}
## Size

Without the worlds, a full run sends each model {len(everything)} prompts, with about {tokens(everything)} input \
tokens in all. The {len(long_inputs)} cases tagged `long-input` account for {tokens(long_inputs)} of those tokens, and \
the libraries for {tokens(typed)}. These estimates count four characters as a token, and leave out images.
"""


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + generated())
