"""A line that looks like a check and cannot fail is refused before any request."""

import pytest

CASE = """
import pytest, pytest_llmbench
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
    ],
)
def test_a_line_with_an_effect_is_not(project, line):
    project.write("test_a.py", CASE.replace("LINE", line))
    assert project.run().code == 0
