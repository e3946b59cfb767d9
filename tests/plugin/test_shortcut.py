"""Most YAML cases take a shorter way through pytest, which must show nowhere."""

import re

import pytest
from endpoint import fails, says

REPLIES = {"q1": "no", "q2": "", "q3": says("o", finish="length")}
WATCHER = """
def pytest_runtest_teardown(item):
    with open("seen.txt", "a") as seen:
        print(item.name, file=seen)
"""


@pytest.mark.parametrize("options", [[], ["--llm-min-score=0.1"], ["-x"]], ids=str)
def test_the_reports_are_those_of_the_usual_way(project, endpoint, options):
    project.cases(7)
    endpoint.behaviour = lambda request: fails(400) if request.prompt == "q4" else REPLIES.get(request.prompt, "ok")

    def outcome():
        ran = project.run("-v", "-rA", *options)
        said = re.sub(r"\d+%", "", ran.out.partition("collect")[2].partition("= llmbench =")[0])
        return ran.code, ran.junit, said

    short = outcome()
    project.write("conftest.py", WATCHER)
    assert outcome() == short
    assert (project.folder / "seen.txt").read_text().split() == [name for name in short[1] if name != "gate"]
