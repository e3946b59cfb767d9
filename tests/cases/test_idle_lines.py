"""A line that looks like a check and cannot fail is refused before any request."""

from unittest.mock import ANY

import pytest

from pytest_llmbench import Numeric, Reply

CASE = """
import contextlib, re, pytest, pytest_llmbench
from pytest_llmbench import ContainsAll, Judged, Numeric, case

THREE = Numeric(3)

def own_check(reply):
    assert reply == "ok"

@pytest.mark.parametrize("given", [ContainsAll("ok")])
@case(prompt="q")
def test_it(reply, given):
    local = ContainsAll("ok")
    LINE
"""


@pytest.mark.parametrize(
    "line",
    [
        "Judged('Blames nobody')",
        "Numeric(3)(reply)",
        "Numeric(3).evaluate(reply)",
        "pytest_llmbench.Numeric(3)",
        "THREE(reply)",
        "given.evaluate(reply)",
        "local(reply)",
        "reply == '3'",
        "'3' in reply, 'no three'",
        "for n in (1, 2): Numeric(n)",
        "THREE",
        "'3' in reply or 'three' in reply",
        "not '5' in reply",
        "reply == '3' if given else None",
        "reply.startswith('3')",
        "re.search('3', reply)",
        "all(each in reply for each in '34')",
    ],
)
def test_it_is_refused_by_its_line(project, endpoint, line):
    project.write("test_a.py", CASE.replace("LINE", line))
    ran = project.run()
    assert ran.code == pytest.ExitCode.USAGE_ERROR and not endpoint.requests
    assert "test_a.py:13: nothing takes this line's result" in ran.text


@pytest.mark.parametrize(
    "line",
    [
        "reply.check(local)",
        "assert given(reply)",
        "own_check(reply)",
        "print(Numeric(3)(reply), reply == '3')",
        "with pytest.raises(ValueError): Numeric('many')",
        "try: reply < 3\n    except TypeError: pass",
        "expected = contextlib.suppress(TypeError)\n    with expected: reply < 3",
        "reply == '3' or own_check(reply)",
        "reply.index('ok')",
        "check = own_check; check(reply); check = local",
        "def THREE(text): assert text\n    THREE(reply)",
    ],
)
def test_a_line_with_an_effect_is_not(project, line):
    project.write("test_a.py", CASE.replace("LINE", line))
    assert project.run().code == 0


def test_a_method_is_read_though_its_prompt_is_not_indented(project):
    method = '    @case(prompt="""Read:\nthis\n""")\n    def test_it(self, reply):\n        Numeric(3)\n'
    project.write("test_a.py", f"from pytest_llmbench import Numeric, case\nclass TestA:\n{method}")
    assert "test_a.py:7: nothing takes" in project.run().text


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("assert reply == local", "write reply.check(ContainsAll(...))"),
        ("assert reply != THREE", "write reply.check(Numeric(...))"),
        ("reply.check(Numeric)", "give an evaluator with its arguments"),
        ("reply.check('3')", "give an evaluator with its arguments"),
    ],
)
def test_a_misused_evaluator_is_an_error_and_no_score(project, line, advice):
    project.write("test_a.py", CASE.replace("LINE", line))
    (result,) = project.run().results.values()
    assert result["status"] == "error" and advice in result["detail"]


def test_other_classes_are_still_checks_and_other_comparisons_still_work():
    assert Reply("0.8").check(float).value == 0.8
    three = Numeric(3)
    assert three == ANY and three in [three] and three != Numeric(3)
