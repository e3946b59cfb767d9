"""The two uses of git: reading the old version from the user's repository, and making a fixture's."""

import os
import stat
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from pytest_llmbench.display import clip
from pytest_llmbench.errors import UserError
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.skills.tree import File, Tree, write_tree

NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
_USUAL_BRANCHES = ("main", "origin/main", "master", "origin/master")
_TIME_LIMIT_S = 120
_AUTHOR = b"Fixture <fixture@example.com> 1700000000 +0000"


def _git(folder: Path, *arguments: str, given: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True, env=env, timeout=_TIME_LIMIT_S
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"git did not finish in {_TIME_LIMIT_S} s") from None
    except FileNotFoundError:
        raise UserError("the skill bench needs git, which is not on PATH") from None
    if done.returncode:
        raise UserError(f"git failed: {clip(done.stderr.decode(errors='replace'), 300)}")
    return done.stdout


def _clean_git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """With no setting of the user's or the machine's."""
    return _git(folder, *arguments, given=given, env={"PATH": os.environ.get("PATH", os.defpath), **NO_SETTINGS})


class Repository:
    """The user's. It is only ever read."""

    def __init__(self, root: Path, main_branch: str | None) -> None:
        self._root = root
        try:
            _git(root, "rev-parse", "--git-dir")
        except UserError as error:
            raise UserError(
                f"the old version of a skill is read through git, and {shown(root)} is not in a git repository; "
                f"run git init, and commit on a branch named main ({error})"
            ) from None
        names = [main_branch, f"origin/{main_branch}"] if main_branch else _USUAL_BRANCHES
        branches = _git(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").decode().split()
        refs = (f"refs/{kind}/{name}" for name in names for kind in ("heads", "remotes"))
        if not (main := next((ref for ref in refs if ref in branches), None)):
            raise UserError(
                f"there is no branch {names[0]} to read the old version from. In a shallow CI clone, run "
                f"git fetch origin {names[0]}:{names[0]}; for another name, set main_branch in evals/bench.yaml"
            )
        self.main_branch = main.split("/", 2)[2]
        self.main_commit = _git(root, "rev-parse", main).decode().strip()

    def at(self, commit: str, folder: str) -> tuple[Tree, str] | None:
        """The folder, and the blob id of its SKILL.md."""
        listing = _git(self._root, "--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", f"{folder}/")
        entries = {}
        for entry in filter(None, listing.split(b"\0")):
            details, _, path = entry.partition(b"\t")
            mode, kind, blob = details.decode().split()
            if kind == "blob":
                entries[os.fsdecode(path).removeprefix(f"{folder}/")] = mode, blob
        if "SKILL.md" not in entries:
            return None
        tree = {name: File(_git(self._root, "cat-file", "blob", blob), mode) for name, (mode, blob) in entries.items()}
        return tree, entries["SKILL.md"][1]

    def blob_id(self, path: str) -> str:
        return _git(self._root, "hash-object", "--", path).decode().strip()


def git_places(root: Path) -> tuple[Path, list[Path]]:
    """The folder of git's data, and every working tree."""
    listing = os.fsdecode(_git(root, "worktree", "list", "--porcelain")).split("\n")
    data, own = os.fsdecode(_git(root, "rev-parse", "--git-common-dir", "--show-toplevel")).split("\n")[:2]
    others = [line.removeprefix("worktree ") for line in listing if line.startswith("worktree ")]
    return root / data, list(map(Path, [own, *others]))


def make_fixture(folder: Path, base: Tree, fixture: Tree, unseen: Sequence[str]) -> None:
    """`base` on main, and `fixture` on change, which is checked out. Git is told to overlook `unseen`."""
    _clean_git(folder, "init", "-q", "-b", "change", "--template=")
    stream = _commit("main", "Base", base) + _commit("change", "Change", fixture, b"from refs/heads/main\ndeleteall\n")
    _clean_git(folder, "fast-import", "--quiet", given=stream)
    write_tree(fixture, folder)
    _clean_git(folder, "reset", "-q")
    with (folder / ".git" / "config").open("a") as config:
        config.write("[user]\n\tname = Agent\n\temail = agent@example.com\n")
    (folder / ".git" / "info").mkdir(exist_ok=True)
    (folder / ".git" / "info" / "exclude").write_text("".join(f"/{name}/\n" for name in unseen))


def _commit(branch: str, message: str, tree: Tree, start: bytes = b"") -> bytes:
    parts = [b"commit refs/heads/%s\ncommitter %s\n" % (branch.encode(), _AUTHOR), _data(message.encode()), start]
    for name, file in tree.items():
        quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(name))
        parts += [f'M {file.mode} inline "{quoted}"\n'.encode(), _data(file.content)]
    return b"".join(parts)


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def files_not_ignored(folder: Path, empty_repository: Path) -> list[str]:
    """Asked of a repository of our own, since settings that an agent left in its own could run anything."""
    # Git would wait for ever on a pipe that is named .gitignore.
    for parent, _, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if stat.S_ISFIFO(os.lstat(path).st_mode):
                os.unlink(path)
    for part in ("objects", "refs"):
        (empty_repository / part).mkdir(parents=True)
    (empty_repository / "HEAD").write_text("ref: refs/heads/main\n")
    listing = _clean_git(
        folder, f"--git-dir={empty_repository}", "--work-tree=.", "ls-files", "-oz", "--exclude-standard"
    )
    return [os.fsdecode(name) for name in listing.split(b"\0") if name and not name.endswith(b"/")]
