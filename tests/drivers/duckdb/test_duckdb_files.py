"""DuckDB files of both formats: every command works, and a failed commit leaves no trace."""

import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow
import pytest
from background import start
from harness.duckdb2_backend import PYTHON, DuckDb2Backend
from harness.warehouse import Warehouse

import stowline


def python_of(warehouse: Warehouse) -> str | Path:
    return PYTHON if isinstance(warehouse.backend, DuckDb2Backend) else sys.executable


def in_python(python: str | Path, warehouse: Warehouse, code: str) -> list[str | Path]:
    """A command that runs `code` with the file open as `db`."""
    opening = "import duckdb, os, sys; db = duckdb.connect(sys.argv[1]); "
    return [python, "-c", opening + code, warehouse.destination]


def leave_in_log(python: str | Path, warehouse: Warehouse, sql: str) -> Path:
    """The user's DuckDB commits, and dies before its checkpoint."""
    subprocess.run(in_python(python, warehouse, f"db.execute({sql!r}); os._exit(0)"), check=True)
    log = Path(warehouse.destination + ".wal")
    assert log.stat().st_size > 0
    return log


def numbers(warehouse: Warehouse, table: str = "t") -> list[int]:
    return sorted(row["n"] for row in warehouse.tables()[table].rows)


def test_every_command_works_on_a_file_of_2x(duckdb2: Warehouse) -> None:
    file = duckdb2.destination
    with pytest.raises(duckdb.IOException, match="version"):
        duckdb.connect(file)
    duckdb2.write("t.jsonl", [{"n": 1, "tags": ["a"]}])
    assert "CREATE TABLE" in duckdb2.run("load", "t.jsonl", "--into", file, "--dry-run").stdout
    assert duckdb2.tables() == {}
    duckdb2.run("load", "t.jsonl", "--into", file, "--trx-id=first")
    duckdb2.write("t.jsonl", [{"n": 2}])
    duckdb2.run("pack", "t.jsonl", "--out=package")
    duckdb2.run("commit", "package", "--into", file)
    assert numbers(duckdb2) == [1, 2]
    assert "first" in duckdb2.run("status", file).stdout
    assert "t__tags (1 row)" in duckdb2.run("schema", file).stdout
    for form in ("table", "csv", "jsonl", "typed"):
        assert (
            "21" in duckdb2.run("query", file, "SELECT 7 * sum(n) FROM t", "--format", form).stdout
        )


def test_the_python_package_works_on_a_file_of_2x(
    duckdb2: Warehouse, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("STOWLINE", str(duckdb2.program))
    monkeypatch.setenv("XDG_STATE_HOME", str(duckdb2.state_home))
    frame = pyarrow.table({"n": [1, 2], "text": ["a\n.shell b", "c"]})
    stowline.load(frame, into=duckdb2.destination, table="t")
    assert stowline.query(duckdb2.destination, "SELECT n, text FROM t ORDER BY n").arrow() == frame


def test_a_file_that_2x_upgraded_in_place(warehouse: Warehouse) -> None:
    warehouse.load([{"n": 1}])
    upgrade = (
        "ATTACH 'warehouse.duckdb' (STORAGE_VERSION 'v2.0.0'); CREATE TABLE warehouse.u (n INT)"
    )
    code = f"import duckdb; db = duckdb.connect(); db.execute({upgrade!r}); db.close()"
    subprocess.run([PYTHON, "-c", code], cwd=warehouse.folder, check=True)
    warehouse.backend = DuckDb2Backend(Path(warehouse.destination))
    warehouse.load([{"n": 2}])
    assert numbers(warehouse) == [1, 2]


def test_a_locked_file_is_waited_for_and_then_resumed(any_duckdb: Warehouse) -> None:
    hold = "db.execute('CREATE TABLE own AS SELECT 5 AS n'); print(flush=True); sys.stdin.read()"
    command = in_python(python_of(any_duckdb), any_duckdb, hold)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        assert user.stdout and user.stdout.readline()
        refused = any_duckdb.load([{"n": 1}], flags=["--lock-timeout=0"], status=3)
        assert f"PID {user.pid}" in refused.stderr
        with start(any_duckdb, "resume") as resume:
            assert not resume.ends_within(0.3)
            user.communicate()
            assert resume.finish().status == 0
    assert (numbers(any_duckdb), numbers(any_duckdb, "own")) == ([1], [5])


def test_ctrl_c_ends_a_long_query(any_duckdb: Warehouse) -> None:
    any_duckdb.sql("SELECT 1")
    endless = "SELECT sum(hash(range)) FROM range(1000000000000000)"
    with start(any_duckdb, "query", any_duckdb.destination, endless, "--threads=1") as query:
        assert not query.ends_within(0.7)
        query.process.send_signal(signal.SIGINT)
        assert query.finish().status == 130


def test_too_little_memory_changes_nothing(any_duckdb: Warehouse) -> None:
    any_duckdb.load([{"n": 1}])
    wide = [{f"c{column}": "text" for column in range(5000)}] * 3
    assert "raise --memory" in any_duckdb.load(wide, flags=["--memory=64MB"], status=3).stderr
    assert any_duckdb.sql("SELECT count(*) FROM t") == [[1]]


@pytest.mark.parametrize("python", [sys.executable, PYTHON], ids=["by 1.5", "by 2.x"])
def test_a_log_that_the_user_left_is_kept_and_the_format_too(
    warehouse: Warehouse, python: str | Path
) -> None:
    warehouse.load([{"n": 1}])
    log = leave_in_log(python, warehouse, "CREATE TABLE own AS SELECT 5 AS n")
    warehouse.load([{"n": 2}])
    assert not log.exists()
    assert (numbers(warehouse), numbers(warehouse, "own")) == ([1, 2], [5])


def test_a_transaction_that_the_log_holds_in_part_is_left_out(warehouse: Warehouse) -> None:
    warehouse.sql("CREATE TABLE own (n BIGINT)")
    log = leave_in_log(sys.executable, warehouse, "INSERT INTO own FROM range(250000)")
    log.write_bytes(log.read_bytes()[:-1])
    warehouse.load([{"n": 1}])
    assert warehouse.sql("SELECT count(*) FROM own") == [[0]]


def test_the_log_of_a_deleted_file_stays_out_of_the_new_one(warehouse: Warehouse) -> None:
    leave_in_log(sys.executable, warehouse, "CREATE TABLE own AS SELECT 5 AS n")
    Path(warehouse.destination).unlink()
    warehouse.load([{"n": 1}])
    assert list(warehouse.tables()) == ["t"]


@pytest.mark.parametrize("rows", [10, pytest.param(130_000, marks=pytest.mark.slow)])
def test_a_full_disk_leaves_no_load_in_the_log(any_duckdb: Warehouse, rows: int) -> None:
    """The file may grow by a block more each time, until the load fits."""
    any_duckdb.load([{"n": -1}])
    file = Path(any_duckdb.destination)
    any_duckdb.write("t.jsonl", ({"n": n} for n in range(rows)))
    any_duckdb.run("pack", "t.jsonl", "--out=package")
    command = [any_duckdb.program, "commit", "package", "--into", file, "--json"]
    first_size = file.stat().st_size
    for room in [0, *(2**power for power in range(18, 26))]:
        limit = (first_size + room,) * 2
        done = subprocess.run(
            command,
            cwd=any_duckdb.folder,
            env=any_duckdb.env,
            capture_output=True,
            preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        )
        # As when the user copies the file alone.
        Path(f"{file}.wal").unlink(missing_ok=True)
        [[stored]] = any_duckdb.sql("SELECT count(*) FROM t")
        assert (done.returncode, stored) in [(3, 1), (0, 1 + rows)], done.stderr
        if done.returncode == 0:
            break
        assert b"File too large" in done.stderr and b"not known" not in done.stderr
    assert json.loads(done.stdout)["status"] == "loaded"
    assert room > 0
