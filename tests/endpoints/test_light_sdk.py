"""The dispatcher's import of the openai SDK."""

import subprocess
import sys

START = "import sys; from pytest_llmbench.sources.http.light_sdk import import_sdk; import_sdk(); import openai; "


def printed(script, folder):
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).strip()


def test_most_types_are_not_loaded_until_one_is_used(tmp_path):
    count = "print(sum(name.startswith('openai.types') for name in sys.modules))"
    assert int(printed(START + count, tmp_path)) < int(printed(f"import sys, openai; {count}", tmp_path)) / 2
    assert printed(START + "print(openai.types.Model.__name__)", tmp_path) == "Model"


def test_an_sdk_whose_modules_need_their_usual_order_is_imported_as_usual(project):
    project.write("openai/__init__.py", "from .types.second import Second")
    project.write("openai/types/__init__.py", "First = 1\nfrom .second import Second")
    project.write("openai/types/second.py", "from . import First\nSecond = First + 1")
    assert printed(START + "print(openai.Second)", project.folder) == "2"
