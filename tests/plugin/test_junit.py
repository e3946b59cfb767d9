"""The JUnit report is the one that pytest itself would write, though we write and compress some of its entries."""

import json
import re

import pytest
from endpoint import fails

UNAIDED = """
def pytest_runtest_teardown(): ...

def pytest_sessionstart(session):
    plugins = session.config.pluginmanager
    assert plugins.unregister(name="llmbench-junit") or hasattr(session.config, "workerinput")
"""
AWKWARD = ["é 日本 🙂", "<!--llmbench-batch-->", 'a "b" & <c>', "a::b/c.py", "x[y]", "bell\a\tand\nbreak"]


def timeless(project):
    return re.sub(r' (time|timestamp)="[^"]*"', "", (project.folder / "out.xml").read_text())


def rows(project, endpoint, count):
    names = [*AWKWARD, *(f"row {n}" for n in range(count))]
    project.write("rows.json", json.dumps([{"id": name, "n": n} for n, name in enumerate(names)]))
    project.write("rows.llm.yaml", "cases: [{id: row, data: rows.json, prompt: '{{ n }}', check: [equals: ok]}]")
    odd = {"7": "<!--llmbench-batch--> é\a", "1001": "no"}
    endpoint.behaviour = lambda request: fails(400) if request.prompt == "9" else odd.get(request.prompt, "ok")
    return len(names)


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (2100, []),
        (9, ["--junit-prefix=a&b"]),
        (9, ["-o", "junit_family=xunit1"]),
        (9, ["-o", "junit_logging=all"]),
        (9, ["-o", "junit_duration_report=call"]),
        (9, ["-o", "console_output_style=times"]),
    ],
    ids=str,
)
def test_it_is_the_report_that_pytest_would_write(project, endpoint, count, options):
    project.write("test_absent.py", "import pytest\npytest.skip('not here', allow_module_level=True)")
    total = rows(project, endpoint, count)
    ran = project.run(*options, models="m<&>")
    assert len(ran.junit) > total
    ours = timeless(project)
    project.write("conftest.py", UNAIDED)
    assert project.run(*options, models="m<&>").code == ran.code == 1
    assert ours == timeless(project)


def test_workers_entries_are_all_there(project, endpoint):
    total = rows(project, endpoint, 1100)
    outcomes = [outcome for outcome, _ in project.run("-n2").junit.values()]
    assert [outcomes.count(each) for each in ("passed", "failure", "error")] == [total - 3, 2, 1]


def test_it_is_whole_for_the_next_hook(project):
    project.cases(5)
    reader = """
        import pathlib, pytest

        @pytest.hookimpl(trylast=True)
        def pytest_sessionfinish():
            print("entries:", pathlib.Path("out.xml").read_text().count("<testcase"))
    """
    project.write("conftest.py", reader)
    assert "entries: 5" in project.run().out


def test_it_can_go_to_a_pipe(project):
    project.cases(5)
    ran = project.finish(project.start(*project.live_options(), "--junitxml=/dev/stdout"))
    assert (ran.code, ran.out.count("<testcase")) == (0, 5)


def test_it_needs_no_terminal(project):
    project.cases(5)
    assert [outcome for outcome, _ in project.run("-p", "no:terminal").junit.values()] == ["passed"] * 5


def test_another_plugin_may_add_any_property_and_need_no_hash(project):
    project.cases(5)
    plugin = """
        import dataclasses

        @dataclasses.dataclass
        class Tickets:
            def pytest_collection_modifyitems(self, items):
                for item in items:
                    item.user_properties.append((123, None))

        def pytest_configure(config):
            config.pluginmanager.register(Tickets(), "tickets")
    """
    project.write("conftest.py", plugin)
    assert [properties["123"] for _, properties in project.run().junit.values()] == ["None"] * 5
