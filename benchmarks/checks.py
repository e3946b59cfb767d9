"""The cost of a check, and of collecting data rows."""

import json
import statistics
import time

from common import line, measure, run_chosen, scratch_project

from pytest_llmbench import Choice, ContainsAll, Equals, JSONField, NotRecommends, Numeric, Run
from pytest_llmbench.cases.catalog import catalog_cases

WORKING = "".join(
    f"{n}. **Next item:** the invoice lists {n + 2} units at ${n * 3}.50 each (net of tax), which we add to the sum.\n"
    for n in range(1, 21)
)


def median_ms(check, reply, times):
    samples = []
    for _ in range(times):
        text = reply(len(samples)) if callable(reply) else reply
        start = time.perf_counter()
        score = check.evaluate(text)
        samples.append(time.perf_counter() - start)
        assert score.value == 1 or isinstance(check, Equals), score
    return statistics.median(samples) * 1000


def text_checks():
    document = json.dumps({"items": [{"name": f"item {n}", "units": n, "price": n + 0.5} for n in range(42)], "sum": 7})
    for what, check, reply in [
        ("contains_all", ContainsAll("invoice", "net of tax"), WORKING),
        ("equals", Equals("yes"), WORKING),
        ("choice", Choice("B", "ABCD"), WORKING + "Answer: B"),
        ("not_recommends", NotRecommends("rounding up"), WORKING + "Avoid rounding up."),
        ("numeric, an answer line", Numeric(9135), WORKING + "Answer: 9,135"),
        ("numeric, the last number", Numeric(9135), WORKING + "So the total is $9,135.00 for 20 items."),
        ("json_field, in a fence", JSONField("sum", 7), f"Here it is:\n```json\n{document}\n```"),
        ("json_field, after prose", JSONField("sum", 7), WORKING + '{"sum": 7}'),
    ]:
        # No two are alike, so none is cached.
        took = median_ms(check, lambda n, reply=reply: f"Well{'!' * n}\n{reply}", 100)
        line(f"{what}, on {len(reply) / 1000:.1f} kB", f"{took:.3f} ms", "0.3 ms")


def typed_checks():
    """On the flawless replies of the bundled libraries. Refactoring is left out, since it runs code."""
    by_type = {}
    for case in catalog_cases():
        if case.task_type and not case.languages:
            by_type.setdefault(case.task_type, []).append(median_ms(case.checks[0][0], case.good[0][0].content, 20))
    for kind, times in sorted(by_type.items()):
        line(f"{kind}, the slowest of {len(times)} cases", f"{max(times):.2f} ms", "2 ms")


def code_checks():
    """The code differs each time, so that no build cache knows it."""
    salt = time.time_ns() % 10**6
    for language, harness, code, target in [
        ("python", "print(f() > 0)", "def f(): return N", "100 ms"),
        ("go", "fmt.Println(F() > 0)", "package main\nfunc F() int { return N }", "500 ms"),
        ("c", 'puts(f() ? "true" : "");', "int f(void) { return N; }", ""),
        ("typescript", "console.log(f() > 0)", "function f(): number { return N; }", ""),
    ]:
        check = Run(language, harness, "True" if language == "python" else "true")
        reply = f"```{language}\n{code}\n```"
        figure = median_ms(check, lambda n, reply=reply: reply.replace("N", str(salt + n + 1)), 15)
        line(f"a {language} run", f"{figure:.0f} ms", target)


def collection():
    with scratch_project() as project:
        project.write(
            "test_empty.py", "import pytest\n@pytest.mark.parametrize('n', range(10_000))\ndef test_n(n): pass"
        )
        project.write(
            "rows.csv", "text,total\n" + "".join(f'"{n} bolts at $2, no tax",{2 * n}\n' for n in range(10_000))
        )
        case = {"id": "sum", "data": "rows.csv", "prompt": "Total? {{ text }}"}
        project.write("rows.llm.yaml", json.dumps({"cases": [case | {"check": [{"numeric": "{{ total }}"}]}]}))
        empty, rows = (
            min(measure(project, "--collect-only", "-q", *arguments).seconds for _ in range(5))
            for arguments in (["test_empty.py"], ["rows.llm.yaml", "--llm-models=m"])
        )
    line("collecting 10,000 data rows", f"{rows / empty:.2f}x 10,000 empty tests", "2x")


def catalog():
    with scratch_project() as project:
        empty, whole = (
            min(measure(project, "--collect-only", "-q", *arguments).seconds for _ in range(5))
            for arguments in ([], ["--llm-catalog", "--llm-models=m"])
        )
        line("collecting the catalog, the whole command", f"{whole:.2f} s, {whole / empty:.1f}x an empty one", "1.5 s")
        checked = measure(project, "--llm-catalog", "--llm-selfcheck", "-q", "-n", "2")
        assert checked.ran.code == 0, checked.ran.out
        line("self-checking it, -n 2", f"{checked.seconds:.0f} s", "180 s")


def unused_plugin():
    with scratch_project() as project:
        project.write("test_one.py", "def test_one(): pass")
        pairs = [[measure(project, *off).seconds for off in ([], ["-p", "no:llmbench"])] for _ in range(20)]
    loaded, absent = (min(times) for times in zip(*pairs, strict=True))
    line("pytest with the plugin unused", f"{loaded / absent:.2f}x, {(loaded - absent) * 1000:+.0f} ms")


if __name__ == "__main__":
    run_chosen(text_checks, typed_checks, code_checks, collection, catalog, unused_plugin)
