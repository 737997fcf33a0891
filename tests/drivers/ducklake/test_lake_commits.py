"""Kills, rivals and wrong addresses leave a lake whole."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import psycopg
import pytest
from background import start

from drivers.ducklake.lakes import BY_DAY, live_files, orders, orphans


def start_load(lake, name, records, options, table="t"):
    pipeline = {table: {"input": lake.write(f"{name}.jsonl", records).name, **options}}
    words = ["run", lake.write_pipeline(pipeline, f"{name}.json"), "--json", "--work-dir", name]
    return start(lake, *words)


@pytest.mark.parametrize(
    "options",
    [
        BY_DAY,
        pytest.param({"write_disposition": "merge", "primary_key": "n"}, marks=pytest.mark.slow),
    ],
)
def test_the_next_load_removes_what_a_kill_orphaned(any_lake, options):
    any_lake.load(orders(1, 100), options)
    for _ in range(5):
        before = set(any_lake.backend.files.rglob("*.parquet"))
        rows = any_lake.sql("SELECT count(*) FROM t__lines")
        with start_load(any_lake, "killed", orders(1, 40_000), options) as running:
            while not set(any_lake.backend.files.rglob("*.parquet")) - before:
                assert not running.ends_within(0.001), running.finish().stderr
            running.process.kill()
        if orphans(any_lake):
            break
    assert orphans(any_lake)
    assert any_lake.sql("SELECT count(*) FROM t__lines") == rows
    any_lake.load(orders(1, 100), options)
    assert not orphans(any_lake)
    assert any_lake.sql("SELECT count(*) FROM t JOIN t__lines ON _dlt_parent_id = t._dlt_id")[0][
        0
    ] in (100, 40_000)


def test_a_load_that_fails_in_its_commit_leaves_no_file(lake):
    lake.load([{"code": "x"}] * 20)
    failing = {"disposition": "merge", "destination_scope": "CAST(code AS BIGINT) > 0"}
    lake.load([{"code": "1"}] * 20, {"write_disposition": failing}, status=1)
    assert not orphans(lake)


def test_loaders_of_one_new_day_do_not_double_it(any_lake):
    with contextlib.ExitStack() as stack:
        loads = [
            stack.enter_context(start_load(any_lake, f"load{n}", orders(1, 20 + n), BY_DAY, table))
            for n, table in enumerate(["t", "t", "t", "other"])
        ]
        assert [(done := load.finish()).status and done.stderr for load in loads] == [0] * 4
    [[roots, lines, others]] = any_lake.sql(
        "SELECT count(*), (SELECT count(*) FROM t__lines), (SELECT count(*) FROM other) FROM t"
    )
    assert (roots in (20, 21, 22), lines, others) == (True, roots, 23)
    assert any_lake.sql("SELECT count(*) FROM _stowline_receipts") == [[4]]
    assert not orphans(any_lake)


def test_a_load_is_planned_again_if_duckdb_commits_first(shared_lake, postgres, postgres_server):
    shared_lake.load(orders(1, 20), BY_DAY)

    def is_waiting(count):
        return len(postgres_server.execute("SELECT 1 FROM pg_locks WHERE NOT granted")) == count

    with psycopg.connect(postgres.destination) as holder, ThreadPoolExecutor() as pool:
        holder.execute("LOCK TABLE ducklake_snapshot_changes IN EXCLUSIVE MODE")
        theirs = pool.submit(
            shared_lake.sql,
            "INSERT INTO t (day, _dlt_id, _dlt_load_id) VALUES ('2026-10-02', 'a', 'b')",
        )
        while not is_waiting(1):
            assert not theirs.done(), theirs.result()
            time.sleep(0.02)
        with start_load(shared_lake, "ours", orders(2, 30), BY_DAY) as ours:
            while not is_waiting(2):
                assert not ours.ends_within(0.02), ours.finish().stderr
            holder.rollback()
            theirs.result()
            assert ours.finish().report["tables"][0]["rows_deleted"] == 1
    assert shared_lake.sql("SELECT count(*) FROM t") == [[50]]
    assert not orphans(shared_lake)


def test_a_missing_extension_is_explained_and_nothing_is_made(lake):
    lake.env = {**lake.env, "STOWLINE_DUCKDB_EXTENSIONS": "", "HOME": str(lake.folder)}
    said = lake.load(orders(1, 1), status=2).stderr
    assert "install_extension('ducklake')" in said and f"duckdb=={duckdb.__version__}" in said
    assert not lake.backend.file.exists() and not lake.work_files()


def test_the_files_lie_beside_the_catalog_and_stay_there(lake):
    lake.write("t.jsonl", orders(1, 20))
    lake.run("load", "t.jsonl", "--into", "ducklake:lake.ducklake")
    lake.backend.settings["data_path"] = str(lake.folder / "lake.ducklake.files")
    assert live_files(lake, "t")[0].is_relative_to(lake.folder / "lake.ducklake.files")
    said = lake.run("load", "t.jsonl", "--into", lake.destination, "--data-path=other", status=2)
    assert "Leave data_path out" in said.stderr


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["ducklake:"], "Write ducklake:FILE"),
        (["ducklake:sqlite:a.db"], "not written with sqlite:"),
        (["ducklake:postgres:dbname=a password=hunter2"], "ducklake:postgresql://"),
        (["ducklake:state/"], "is a folder"),
        (["ducklake:a.db", "--data-path=gs://b/c"], "gs:// is not supported"),
        (["ducklake:plain.duckdb"], "not a lake's catalog"),
        (["plain.duckdb", "--data-path=files"], "is for DuckLake"),
    ],
)
def test_a_wrong_address_says_the_way_out(lake, words, advice):
    lake.write("t.jsonl", orders(1, 1))
    duckdb.connect(lake.folder / "plain.duckdb").execute("CREATE TABLE a (a INT)").close()
    said = lake.run("load", "t.jsonl", "--into", *words, status=2).stderr
    assert advice in said and "hunter2" not in said


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_catalog_is_not_loaded_into_as_a_duckdb_file(lake, flags):
    lake.load(orders(1, 1))
    file = lake.write("u.jsonl", orders(1, 1))
    said = lake.run("load", file, "--into", lake.backend.file, *flags, status=2).stderr
    assert "put ducklake: before it" in said


def test_a_password_is_kept_nowhere(shared_lake, postgres):
    url = postgres.destination.replace("@", ":hunter2@")
    shared_lake.write("t.jsonl", orders(1, 20))
    words = ["load", "t.jsonl", "--json", "--into", f"ducklake:{url}"]
    refused = shared_lake.run(*words, status=2)
    assert "--data-path" in refused.stderr
    done = shared_lake.run(*words, "--data-path=files")
    written = [file.read_bytes() for file in shared_lake.folder.rglob("*") if file.is_file()]
    assert "hunter2" not in f"{refused} {done} {written}"


@pytest.mark.parametrize(
    "sql",
    [
        "FROM ducklake_expire_snapshots('_stowline_warehouse', older_than => now())",
        "FROM ducklake_delete_orphaned_files('_stowline_warehouse', cleanup_all => true)",
    ],
)
def test_a_query_cannot_tidy_the_lake(lake, sql):
    lake.load(orders(1, 20))
    stray = lake.write("files/stray.parquet", b"")
    lake.run("query", lake.destination, sql, status=2)
    assert stray.exists()


def test_a_catalog_is_not_taken_for_a_database(lake):
    lake.load(orders(1, 2))
    catalog = lake.destination.removeprefix("ducklake:")
    assert "ducklake:" in lake.run("load", "input.jsonl", "--into", catalog, status=2).stderr
