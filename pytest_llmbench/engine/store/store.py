"""Reading and writing the store. Every write is one transaction, so a crash or a full disk harms nothing."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from pytest_llmbench.analysis.missing import unrun_trials
from pytest_llmbench.display import printable
from pytest_llmbench.engine.store.charges import Charges
from pytest_llmbench.engine.store.migrations import MIGRATIONS, check_version, migrate
from pytest_llmbench.errors import NotFound, UserError, suggest
from pytest_llmbench.inputs.files import shown
from pytest_llmbench.records.codec import decode, encode, from_data
from pytest_llmbench.records.completion import Completion
from pytest_llmbench.records.prompt import Prompt
from pytest_llmbench.records.request import Request
from pytest_llmbench.records.result import Result, total, upgraded
from pytest_llmbench.records.run import Reuse, RunRecord, run_began
from pytest_llmbench.records.trial import TrialId

_LOCK_WAIT_S = 5
_MOVE_IT = "It was left as it is. Restore it from a copy, or move it away to start a new store."
_NO_SPACE = "Free some disk space and resume; all that was stored is intact."
_ADVICE = {
    "SQLITE_FULL": _NO_SPACE,
    "SQLITE_IOERR": f"The disk may be full. {_NO_SPACE}",
    "SQLITE_BUSY": "Another program has locked it. Close that program and try again; nothing is lost.",
    "SQLITE_CANTOPEN": "Check that the folder is writable and that the disk is not full.",
    "SQLITE_READONLY": "Make it writable.",
}


class Store:
    def __init__(self, folder: Path, create: bool = True) -> None:
        self.folder = folder
        path = folder / "runs.sqlite"
        self._name = shown(path)
        self._lock = threading.RLock()
        self._claim: sqlite3.Connection | None = None
        if not create and not path.exists():
            raise UserError(f"no runs are stored in {shown(folder)}; run pytest --llm-models=... first")
        with self._access():
            if not path.exists():
                folder.mkdir(exist_ok=True)
                (folder / ".gitignore").write_text("*\n")
            self._database = sqlite3.connect(path, timeout=_LOCK_WAIT_S, isolation_level=None, check_same_thread=False)
            try:
                self._prepare()
            except BaseException:
                self._database.close()
                raise

    def _prepare(self) -> None:
        if check_version(self._database, self._name) < len(MIGRATIONS):
            deadline = time.monotonic() + _LOCK_WAIT_S
            # Changing the journal does not wait for a lock, as other statements do.
            while not self._try_wal() and time.monotonic() < deadline:
                time.sleep(0.02)
            migrate(self._database, self._name)
        # With a write-ahead log this survives any crash of a process, without a disk flush for each reply.
        self._database.execute("PRAGMA synchronous = NORMAL")

    def _try_wal(self) -> bool:
        try:
            self._database.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            return False
        return True

    def close(self) -> None:
        with self._lock:
            self._database.close()
            if self._claim:
                self._claim.close()

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise UserError(f"cannot write {self._name}: {error.strerror}. {_ADVICE['SQLITE_CANTOPEN']}") from None
        except (sqlite3.Error, ValueError, TypeError, LookupError) as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            if code in _ADVICE:
                raise UserError(f"cannot use {self._name}: {error}. {_ADVICE[code]}") from None
            raise UserError(f"{self._name} is damaged ({error}). {_MOVE_IT}") from None

    def claim(self, run_id: str) -> None:
        """Keep a second process from filling the same gaps. The lock goes with the process, however it ends."""
        with self._access():
            (self.folder / "locks").mkdir(exist_ok=True)
            self._claim = self._try_claim(run_id, wait=1)
        if self._claim is None:
            raise UserError(f"run {run_id} is still going in another process; wait for it, or stop it first")
        self.save_attachment(run_id, "process", f"{os.getpid()} {psutil.Process().create_time()}")

    def holder_of(self, run_id: str) -> tuple[int, float] | None:
        """The id of the process that has claimed a running run, and when that process began."""
        process, _, since = self.attachment_text(run_id, "process").partition(" ")
        return (int(process), float(since)) if since and self.is_running(run_id) else None

    def attachment(self, run_id: str, kind: str) -> Path:
        """A file that is deleted with the run."""
        return self.folder / "logs" / f"{run_id}.{kind}"

    def save_attachment(self, run_id: str, kind: str, text: str) -> None:
        with self._access():
            (part := self.attachment(run_id, f"{kind}.part")).parent.mkdir(exist_ok=True)
            part.write_text(text, encoding="utf-8")
            part.replace(self.attachment(run_id, kind))

    def attachment_text(self, run_id: str, kind: str) -> str:
        path = self.attachment(run_id, kind)
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""

    def is_running(self, run_id: str) -> bool:
        if not (self.folder / "locks" / run_id).exists():
            return False
        if claim := self._try_claim(run_id, wait=0):
            claim.close()
        return claim is None

    def _try_claim(self, run_id: str, wait: float) -> sqlite3.Connection | None:
        claim = sqlite3.connect(
            self.folder / "locks" / run_id, timeout=wait, isolation_level=None, check_same_thread=False
        )
        try:
            claim.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            with closing(claim):
                return None
        return claim

    def save_run(
        self,
        run: RunRecord,
        results: Iterable[Result] = (),
        replacing: bool = False,
        plan: Iterable[TrialId] | None = None,
        used_at: float | None = None,
    ) -> None:
        """Results are added to the run's earlier ones, unless `replacing`. Without a `plan` the stored one stays."""
        rows = ((run.id, json.dumps(result.id), encode(result)) for result in results)
        with self._access(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.execute(
                "INSERT INTO runs VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET used_at = excluded.used_at, record = excluded.record",
                (run.id, used_at or time.time(), encode(run)),
            )
            if plan is not None:
                self._database.execute("INSERT OR REPLACE INTO plans VALUES (?, ?)", (run.id, json.dumps(list(plan))))
            if replacing:
                self._database.execute("DELETE FROM results WHERE run = ?", (run.id,))
            self._database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)

    def runs(self) -> list[RunRecord]:
        """The most recently used first."""
        with self._access():
            rows = self._database.execute("SELECT record FROM runs ORDER BY used_at DESC")
            return [decode(RunRecord, record) for (record,) in rows]

    def find(self, name: str) -> RunRecord:
        """By id, or `last`."""
        with self._access():
            query = "SELECT record FROM runs " + ("ORDER BY used_at DESC" if name == "last" else "WHERE id = :id")
            for (record,) in self._database.execute(query, {"id": printable(name)}).fetchall():
                if not (run := decode(RunRecord, record)).is_draft or name == run.id:
                    return run
        raise NotFound(f"no run {name!r} in {self._name}{suggest(name, [run.id for run in self.runs()])}")

    def count_results(self, run_id: str, with_errors: bool = True) -> int:
        query = "SELECT count(*) FROM results WHERE run = ? AND (? OR json_extract(result, '$.status') != 'error')"
        with self._access():
            return int(self._database.execute(query, (run_id, with_errors)).fetchone()[0])

    def last_uses(self) -> dict[str, float]:
        with self._access():
            return dict(self._database.execute("SELECT id, used_at FROM runs"))

    def last_used(self, run_id: str) -> float:
        """It changes whenever the run does."""
        with self._access():
            return float(self._database.execute("SELECT used_at FROM runs WHERE id = ?", (run_id,)).fetchall()[0][0])

    def state_of(self, run: RunRecord) -> str:
        if not run.complete and self.is_running(run.id):
            return "running"
        return "created" if run.is_draft else "partial" if run.partial else "complete" if run.complete else "incomplete"

    def unrun(self, run: RunRecord, results: Sequence[Result]) -> list[TrialId]:
        """The planned trials that have none of these results. Store format 1 kept only their number."""
        with self._access():
            rows = self._database.execute("SELECT trials FROM plans WHERE run = ?", (run.id,)).fetchall()
            if not rows:
                return unrun_trials(results, run.model_names, run.planned - len(results))
            done = {result.id for result in results}
            return [trial for trial in map(tuple, json.loads(rows[0][0])) if trial not in done]

    def results(self, run_id: str, cases: Collection[str] | None = None) -> list[Result]:
        query = """SELECT result FROM results
            WHERE run = :run
            AND (:cases IS NULL OR json_extract(trial, '$[0]') IN (SELECT value FROM json_each(:cases)))"""
        with self._access():
            rows = self._database.execute(
                query, {"run": run_id, "cases": None if cases is None else json.dumps([*cases])}
            )
            return sorted(
                (from_data(Result, upgraded(json.loads(row))) for (row,) in rows), key=lambda result: result.position
            )

    def save_replies(self, run_id: str, replies: Iterable[tuple[Request, Completion]]) -> None:
        self._insert("IGNORE", run_id, replies)

    def save_outcome(self, run_id: str, request: Request, completion: Completion) -> None:
        """It becomes the latest of its episode, even if it was stored before."""
        self._insert("REPLACE", run_id, [(request, completion)])

    def _insert(self, on_conflict: str, run_id: str, replies: Iterable[tuple[Request, Completion]]) -> None:
        rows = [
            (run_id, request.key, json.dumps([request.model, reply.served_model]), encode(reply), request.text)
            for request, reply in replies
        ]
        with self._access(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.executemany(f"INSERT OR {on_conflict} INTO replies VALUES (?, ?, ?, ?, ?, NULL)", rows)

    def reuse(self, run_id: str, requests: Iterable[Request]) -> set[str]:
        """Copies the latest reply that any run has to each of these, and returns the keys that had one."""
        query = """INSERT OR IGNORE INTO replies
            SELECT :run, key, json_array(:model, json_extract(answered_by, '$[1]')), completion, request,
                coalesce(reused_from, run)
            FROM replies WHERE key = :key ORDER BY rowid DESC LIMIT 1"""
        with self._access(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            rows = ({"run": run_id, "model": printable(each.model), "key": each.key} for each in requests)
            return {row["key"] for row in rows if self._database.execute(query, row).rowcount}

    def reuse_in(self, run_id: str) -> Reuse:
        query = """SELECT reused_from, count(*), count(cost), sum(cost) FROM (
            SELECT reused_from, json_extract(completion, '$.cost') AS cost FROM replies
            WHERE run = ? AND key NOT GLOB '*-*-*') GROUP BY reused_from"""
        with self._access():
            rows = self._database.execute(query, (run_id,)).fetchall()
        reused = [row for row in rows if row[0]]
        saved = total(cost if known == count else None for _, count, known, cost in reused)
        since = min((run_began(row[0]) for row in reused), default=None)
        return Reuse(sum(row[1] for row in rows), sum(row[1] for row in reused), len(reused), since, saved)

    def outcome_keys(self, run_id: str) -> dict[str, str]:
        """Where each episode's latest outcome is, by the key of its request."""
        query = "SELECT key, rowid FROM replies WHERE run = ? AND key GLOB '*-*-*'"
        with self._access():
            rows = sorted(self._database.execute(query, (run_id,)), key=lambda row: row[1])
        return {key.rpartition("-")[0]: key for key, _ in rows}

    def latest_outcome(self, key: str, run_id: str | None) -> tuple[str, str] | None:
        """The run and the key of an episode's, in this run or in any."""
        query = """SELECT run, key FROM replies INDEXED BY replies_by_key
            WHERE key > :key || '-' AND key < :key || '.' AND run = coalesce(:run, run) ORDER BY rowid DESC LIMIT 1"""
        with self._access():
            return next(iter(self._database.execute(query, {"key": key, "run": run_id}).fetchall()), None)

    def has_reply(self, key: str, run_id: str | None) -> bool:
        query = "SELECT 1 FROM replies WHERE key = ? AND run = coalesce(?, run) LIMIT 1"
        with self._access():
            return bool(self._database.execute(query, (key, run_id)).fetchall())

    def reply_keys(self, run_id: str) -> set[str]:
        with self._access():
            return {key for (key,) in self._database.execute("SELECT key FROM replies WHERE run = ?", (run_id,))}

    def replies(self, run_id: str) -> Iterator[tuple[Request, Completion]]:
        """Those that it paid for, in the order of their arrival."""
        with self._access():
            rows = self._database.execute(
                "SELECT key, answered_by, request, completion FROM replies "
                "WHERE rowid IN (SELECT rowid FROM replies WHERE run = ?) AND reused_from IS NULL ORDER BY rowid",
                (run_id,),
            )
            for key, names, text, completion in rows:
                yield Request.stored(key, json.loads(names)[0], text), decode(Completion, completion)

    def save_charges(self, run_id: str, model: str, charges: Charges) -> None:
        with self._access():
            self._database.execute(
                "INSERT INTO charges VALUES (?, ?, ?) "
                "ON CONFLICT (run, model) DO UPDATE SET charges = excluded.charges",
                (run_id, json.dumps(model), encode(charges)),
            )

    def charges(self, run_id: str) -> dict[str, Charges]:
        """By model. Empty for a run of store format 1."""
        with self._access():
            rows = self._database.execute("SELECT model, charges FROM charges WHERE run = ?", (run_id,))
            return {json.loads(model): decode(Charges, charges) for model, charges in rows}

    def spent(self, run_id: str) -> float | None:
        """All that the run is known to have been charged, even after a crash. Discarded replies count too."""
        query = """SELECT sum(cost) FROM (
            SELECT json_extract(completion, '$.cost') AS cost FROM replies WHERE run = :run AND reused_from IS NULL
            UNION ALL
            SELECT nullif(json_extract(charges, '$.discarded'), 0) FROM charges WHERE run = :run)"""
        with self._access():
            total: float | None = self._database.execute(query, {"run": run_id}).fetchone()[0]
        return total

    def served_names(self, run_id: str) -> list[tuple[str, str]]:
        """Pairs of a model's name and a name that the endpoint answered under."""
        with self._access():
            rows = self._database.execute("SELECT DISTINCT answered_by FROM replies WHERE run = ?", (run_id,))
            return [(model, served) for model, served in (json.loads(row) for (row,) in rows) if served]

    def completion(self, run_id: str, key: str) -> Completion:
        with self._access():
            if (found := self.find_completion(run_id, key)) is None:
                raise LookupError(f"it lacks the reply {key}")
        return found

    def find_completion(self, run_id: str, key: str) -> Completion | None:
        query = "SELECT completion, reused_from FROM replies WHERE run = ? AND key = ?"
        with self._access():
            for text, reused_from in self._database.execute(query, (run_id, key)).fetchall():
                return (
                    from_data(Completion, json.loads(text) | {"reused": True})
                    if reused_from
                    else decode(Completion, text)
                )
        return None

    def request_text(self, run_id: str, key: str) -> str:
        with self._access():
            return str(
                self._database.execute(
                    "SELECT request FROM replies WHERE run = ? AND key = ?", (run_id, key)
                ).fetchall()[0][0]
            )

    def prompt(self, run_id: str, key: str) -> Prompt:
        with self._access():
            return Request.stored(key, "", self.request_text(run_id, key)).prompt

    def delete(self, run_ids: Collection[str]) -> None:
        """A run's replies stay for as long as a re-score of it does. The file shrinks."""
        with self._access():
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                runs = self.runs()
                kept = {run.replies_of for run in runs if run.id not in run_ids}
                unused = [(run.replies_of,) for run in runs if run.id in run_ids and run.replies_of not in kept]
                for table, column in (("runs", "id"), ("results", "run"), ("plans", "run")):
                    self._database.executemany(f"DELETE FROM {table} WHERE {column} = ?", zip(run_ids))
                for table in ("replies", "charges"):
                    self._database.executemany(f"DELETE FROM {table} WHERE run = ?", unused)
            for run_id in run_ids:
                for path in (self.folder / "locks" / run_id, *self.folder.glob(f"logs/{run_id}.*")):
                    path.unlink(missing_ok=True)
            with suppress(
                sqlite3.OperationalError
            ):  # another run is going, or the disk is full; later runs use the room
                self._database.execute("VACUUM")
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
