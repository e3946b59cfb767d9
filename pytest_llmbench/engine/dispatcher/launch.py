"""Starting the dispatcher process. This module is light, so that the SDK's import can begin before ours."""

import subprocess

from pytest_llmbench.children import python_command


def launch() -> subprocess.Popen[bytes]:
    # A session of its own keeps Ctrl-C from reaching it before pytest has decided what to do.
    command = python_command(__name__, collect_garbage=False)
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def main() -> None:
    """In the new process."""
    from pytest_llmbench.sources.http.light_sdk import import_sdk

    import_sdk()
    from pytest_llmbench.engine.dispatcher import process

    process.main()
