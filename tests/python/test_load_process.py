"""Exceptions, signals, deaths and forks: nothing is committed, and nothing hangs."""

import contextlib
import itertools
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import pytest

import stowline
from stowline._session import Session

# Only there to end a test that hangs.
WAIT_SECONDS = 120
RECORD = {"pad": "x" * 10_000}

# It stops after several frames, and prints the program's process id.
SCRIPT = """
import os, signal, sys
from stowline._session import Session

with Session("warehouse.duckdb") as session:
    session.open_table("t", {{}}).send([{{"pad": "x" * 10_000}}] * 500)
{before}
    print(session._child._process.pid, flush=True)
    sys.stdin.readline()
    session.commit()
"""


@contextlib.contextmanager
def script_in_mid_load(before=""):
    """Gives the script's process, and the program's process id."""
    code = SCRIPT.format(before=textwrap.indent(textwrap.dedent(before), "    "))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes) as script:
        yield script, int(script.stdout.readline())


def has_ended(program):
    try:
        # An orphan stays a zombie where the first process reaps none, as in many containers.
        return "State:\tZ" in Path(f"/proc/{program}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def fake_program(monkeypatch, code):
    path = Path("fake").absolute()
    path.write_text(f"#!{sys.executable}\nimport json, sys\n{textwrap.dedent(code)}")
    path.chmod(0o700)
    monkeypatch.setenv("STOWLINE", str(path))


@pytest.mark.parametrize("error", [BrokenPipeError("mine"), KeyboardInterrupt()], ids=repr)
def test_an_exception_of_the_generator_is_itself(warehouse, error):
    def failing():
        yield [RECORD] * 500
        raise error

    stowline.load([{"pad": "old"}], warehouse.destination, "t")
    before, descriptors = warehouse.snapshot(), set(Path("/proc/self/fd").iterdir())
    with pytest.raises(type(error)) as raised:
        stowline.load(failing(), warehouse.destination, "t", mode="replace")
    assert raised.value is error
    assert set(Path("/proc/self/fd").iterdir()) == descriptors
    assert warehouse.snapshot() == before
    assert warehouse.work_files() == []


def test_a_refusal_ends_an_endless_generator(warehouse):
    records = itertools.chain([{"a_b": 1, "aB": 2}], itertools.repeat(RECORD, 100_000))
    with pytest.raises(stowline.DataError, match="aB"):
        stowline.load(records, warehouse.destination, "t", threads=2)
    assert next(records, None), "the whole gigabyte was read"


@pytest.mark.parametrize(
    ("number", "error", "message"),
    [
        (signal.SIGKILL, stowline.ProgramError, "ended by signal 9"),
        (signal.SIGTERM, stowline.Interrupted, None),
    ],
)
def test_a_killed_program_says_so(warehouse, number, error, message):
    with pytest.raises(error, match=message), Session(warehouse.destination) as session:
        table = session.open_table("t", {})
        table.send([RECORD] * 200)
        session._child._process.send_signal(number)
        table.send(itertools.repeat(RECORD, 100_000))
    assert warehouse.tables() == {}


def test_a_killed_parent_commits_nothing_though_its_fork_lives(warehouse):
    fork = """
        if os.fork() == 0:
            sys.stdin.read()
            os._exit(0)
    """
    with script_in_mid_load(fork) as (script, program):
        script.kill()
        deadline = time.monotonic() + WAIT_SECONDS
        while not has_ended(program):
            assert time.monotonic() < deadline
            time.sleep(0.02)
    assert warehouse.tables() == {}
    assert warehouse.work_files() == []


def test_a_fork_that_exits_leaves_the_load_alone(warehouse):
    fork = """
        if os.fork() == 0:
            sys.exit()
        os.wait()
    """
    with script_in_mid_load(fork) as (script, _):
        assert script.communicate(b"\n", WAIT_SECONDS) == (b"", b"")
    assert warehouse.sql("SELECT count(*) FROM t") == [[500]]


def test_ctrl_c_is_a_keyboard_interrupt(warehouse):
    handler = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    with script_in_mid_load(handler) as (script, program):
        os.killpg(script.pid, signal.SIGINT)
        script.wait(WAIT_SECONDS)
        assert script.stderr.read().endswith(b"KeyboardInterrupt\n")
        assert has_ended(program)
    assert warehouse.tables() == {}
    assert warehouse.work_files() == []


def test_a_ctrl_c_that_the_user_handles_does_not_stop_the_load(warehouse):
    with script_in_mid_load("signal.signal(signal.SIGINT, lambda *_: None)") as (script, _):
        os.killpg(script.pid, signal.SIGINT)
        assert script.communicate(b"\n", WAIT_SECONDS) == (b"", b"")
    assert warehouse.sql("SELECT count(*) FROM t") == [[500]]


def test_ctrl_c_in_a_commit_says_how_to_go_on(bigquery, on_bigquery, proxy, caplog):
    hold = proxy.faults.hold(match=lambda exchange: exchange.kind == "jobs.upload")

    def interrupt():
        hold.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            stowline.load([{"id": 1}], table="t", **on_bigquery)
    finally:
        signal.signal(signal.SIGINT, before)
    assert "stowline resume" in caplog.text
    assert not any(table.rows for table in bigquery.tables().values())


def test_a_slow_program_holds_the_generator_back_and_a_loud_one_blocks_nothing(monkeypatch):
    fake_program(
        monkeypatch,
        """
        print(json.dumps({"table": 0, "already_applied": False, "cursor": None}), flush=True)
        sys.stderr.write("noise" * 1_000_000)
        error = dict(kind="data", message="long " * 1_000_000, file=None, line=None, record=7)
        print(json.dumps({"report_version": 1, "error": error}, indent=2))
        sys.exit(1)
        """,
    )
    taken = itertools.count()
    with pytest.raises(stowline.DataError, match=r"^long long") as refusal:
        stowline.load((RECORD for _ in taken), "a.duckdb", "t")
    assert refusal.value.record == 7
    assert next(taken) * len(RECORD["pad"]) < 3 << 20


def test_a_program_that_cannot_run_is_named(monkeypatch):
    fake_program(monkeypatch, "sys.exit('no libarrow')")
    with pytest.raises(stowline.ProgramError, match="status 1 and no report: no libarrow"):
        stowline.load([], "a.duckdb", "t")
    monkeypatch.setenv("STOWLINE", "absent")
    with pytest.raises(stowline.ProgramError, match="STOWLINE names absent"):
        stowline.load([], "a.duckdb", "t")


def test_the_module_is_the_command():
    done = subprocess.run([sys.executable, "-m", "stowline", "lod"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "nearest known one is load" in done.stderr


def test_the_package_needs_only_the_standard_library():
    code = "import sqlite3, stowline.tabsdata; db = sqlite3.connect(':memory:');"
    code += "db.row_factory = sqlite3.Row;"
    code += "stowline.load(db.execute('SELECT 1 AS n'), 'a.duckdb', 't');"
    code += "print(stowline.query('a.duckdb', 'SELECT n FROM t').fetchall())"
    assert subprocess.check_output([sys.executable, "-S", "-c", code]) == b"[(1,)]\n"
