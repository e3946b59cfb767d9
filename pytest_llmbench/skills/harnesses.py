"""The coding agents: how each is started, where its login is, and how to read what it prints."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

Event = Mapping[str, Any]


@dataclass
class Reading:
    """`loaded` is None where the harness does not show whether it loaded the skill."""

    reply: str = ""
    error: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None
    loaded: bool | None = None

    def count(self, prompt: int, completion: int) -> None:
        self.prompt_tokens = (self.prompt_tokens or 0) + prompt
        self.completion_tokens = (self.completion_tokens or 0) + completion


@dataclass(frozen=True, eq=False)
class Login:
    """A file in the home folder. `moved_by` is a variable, and the start of the path that it stands for.

    With `keep`, it is a file of settings, and only what says how to reach the model is taken from it.
    """

    path: str
    moved_by: tuple[str, str] = ("HOME", "")
    keep: Sequence[str] = ()

    def source(self) -> Path:
        variable, start = self.moved_by
        if folder := os.environ.get(variable):
            return Path(folder, self.path.removeprefix(start))
        return Path.home() / self.path

    def trimmed(self, content: bytes) -> bytes:
        import json5  # these files may have comments

        is_toml = self.path.endswith(".toml")
        settings = tomllib.loads(content.decode()) if is_toml else json5.loads(content.decode("utf-8-sig"))
        kept = {key: settings[key] for key in self.keep if key in settings}
        return (
            "".join(f"{key} = {_toml(value)}\n" for key, value in kept.items()) if is_toml else json.dumps(kept)
        ).encode()


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _plain(stdout: str, skill: str) -> Reading:
    return Reading(stdout)


@dataclass(frozen=True)
class Harness:
    """`invocation` comes before the task, to make the agent use the skill. `version` is a command that prints it."""

    name: str
    command: Sequence[str]
    skills_dir: str
    invocation: str = "Use the skill {skill}: read {skills_dir}/{skill}/SKILL.md, and follow it.\n\n"
    logins: Sequence[Login] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    read: Callable[[str, str], Reading] = _plain
    version: Sequence[str] = ()

    def prompt(self, task: str, skill: str | None) -> str:
        """Something always precedes the task, so that it is never taken for an option or a command."""
        return filled(self.invocation, skill=skill, skills_dir=self.skills_dir) + task if skill else f"Task: {task}"


def filled(template: str, **values: str) -> str:
    """In one pass, so that braces in a value are text."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def _events(stdout: str) -> Iterator[Event]:
    for line in stdout.split("\n"):
        try:
            yield from [json.loads(line)] if line.startswith("{") else []
        except ValueError:
            continue  # cut short by a timeout


def _read_claude(stdout: str, skill: str) -> Reading:
    reading = Reading(error="it gave no result", loaded=False)
    for event in _events(stdout):
        if event.get("subtype") == "init":
            reading.loaded = skill in event.get("slash_commands", ())
        elif event.get("type") == "result":
            # Its subtype is "success" even after an API failure.
            reading.reply = event.get("result") or ""
            reading.error = (reading.reply or event.get("subtype")) if event.get("is_error") else None
            reading.cost, usage = event.get("total_cost_usd"), event.get("usage") or {}
            inputs = sum(usage.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_read_", "cache_creation_"))
            reading.count(inputs, usage.get("output_tokens") or 0)
    return reading


def _read_codex(stdout: str, skill: str) -> Reading:
    reading = Reading(error="it gave no result")
    for event in _events(stdout):
        if event.get("type") == "item.completed" and event["item"].get("type") == "agent_message":
            reading.reply = event["item"]["text"]
        elif event.get("type") == "turn.completed":
            reading.error = None
            reading.count(event["usage"]["input_tokens"], event["usage"]["output_tokens"])
        elif event.get("type") in ("turn.failed", "error"):
            reading.error = event.get("error", event).get("message")
    return reading


def _read_opencode(stdout: str, skill: str) -> Reading:
    reading = Reading(error="it gave no result", loaded=False)
    for event in _events(stdout):
        part = event.get("part", {})
        if event.get("type") == "text":
            reading.reply = part["text"]
        elif event.get("type") == "tool_use" and part.get("tool") == "skill":
            state = part["state"]
            reading.loaded |= state["status"] == "completed" and state["input"].get("name") == skill
        elif event.get("type") == "step_finish":
            tokens, reading.error = part["tokens"], None
            reading.count(tokens["input"] + sum(tokens["cache"].values()), tokens["output"] + tokens["reasoning"])
            # It reports 0 for a model that it has no price for.
            reading.cost = (reading.cost or 0) + part.get("cost", 0) or None
        elif event.get("type") == "error":
            reading.error = event["error"].get("data", {}).get("message") or json.dumps(event["error"])
    return reading


def _read_gemini(stdout: str, skill: str) -> Reading:
    reading, activations = Reading(error="it gave no result", loaded=False), set()
    for event in _events(stdout):
        if event.get("type") == "message" and event.get("role") == "assistant":
            reading.reply += event["content"]
        elif event.get("type") == "tool_use":
            reading.reply = ""  # what it said on the way is not its answer
            if event["tool_name"] == "activate_skill" and event["parameters"].get("name") == skill:
                activations.add(event["tool_id"])
        elif event.get("type") == "tool_result" and event["tool_id"] in activations:
            reading.loaded = event["status"] == "success"
        elif event.get("type") == "result":
            reading.error = None if event["status"] == "success" else event.get("error", {}).get("message", "it failed")
            if stats := event.get("stats"):
                reading.count(stats["input_tokens"], stats["output_tokens"])
    return reading


_CLAUDE, _CODEX, _GEMINI = ("CLAUDE_CONFIG_DIR", ".claude/"), ("CODEX_HOME", ".codex/"), ("GEMINI_CLI_HOME", "")
_ALL = [
    Harness(
        "claude",
        "claude -p {prompt} --model {model} --output-format stream-json --verbose --permission-mode acceptEdits "
        "--allowedTools Bash,Skill --strict-mcp-config --no-session-persistence".split(),
        ".claude/skills",
        "/{skill} ",
        [Login(".claude/.credentials.json", _CLAUDE), Login(".claude/settings.json", _CLAUDE, ["env", "apiKeyHelper"])],
        {"DISABLE_AUTOUPDATER": "1"},
        _read_claude,
    ),
    Harness(
        "codex",
        # Its own sandbox cannot start inside ours.
        "codex exec --json --ephemeral -s danger-full-access -m {model} {prompt}".split(),
        ".agents/skills",
        "${skill} ",
        [
            Login(".codex/auth.json", _CODEX),
            Login(".codex/config.toml", _CODEX, ["model_provider", "model_providers", "openai_base_url"]),
        ],
        read=_read_codex,
    ),
    Harness(
        "opencode",
        "opencode run --pure --format json -m {model} --title llmbench {prompt}".split(),
        ".opencode/skills",
        "Load the skill {skill} with the skill tool, and follow it.\n\n",
        [
            Login(".local/share/opencode/auth.json", ("XDG_DATA_HOME", ".local/share/")),
            *(
                Login(f".config/opencode/opencode.{kind}", ("XDG_CONFIG_HOME", ".config/"), ["provider"])
                for kind in ("json", "jsonc")
            ),
        ],
        {"OPENCODE_DISABLE_AUTOUPDATE": "1"},
        _read_opencode,
    ),
    Harness(
        "gemini",
        "gemini -p {prompt} -m {model} -o stream-json --skip-trust --approval-mode yolo".split(),
        ".gemini/skills",
        "Activate the skill {skill}, and follow it.\n\n",
        [
            *(
                Login(f".gemini/{name}", _GEMINI)
                for name in ("oauth_creds.json", "gemini-credentials.json", "google_accounts.json", ".env")
            ),
            Login(".gemini/settings.json", _GEMINI, ["security"]),
        ],
        read=_read_gemini,
    ),
]
BUILT_IN = {harness.name: replace(harness, version=[harness.command[0], "--version"]) for harness in _ALL}
