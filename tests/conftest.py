"""Fixtures for the black-box tests, which run the built program as a user would."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

# Before the import, so that a failed check inside the harness shows its values.
pytest.register_assert_rewrite("harness")

from drivers.bigquery.emulator import Emulator  # noqa: E402
from drivers.bigquery.messages import TableName  # noqa: E402
from drivers.bigquery.proxy import Proxy  # noqa: E402
from drivers.bigquery.syntax import Syntax  # noqa: E402
from drivers.postgres.server import Server, running  # noqa: E402
from harness.bigquery_backend import BigQueryBackend  # noqa: E402
from harness.duckdb2_backend import DuckDb2Backend  # noqa: E402
from harness.duckdb_backend import DuckDbBackend  # noqa: E402
from harness.lake_backend import EXTENSION_FOLDERS, LakeBackend  # noqa: E402
from harness.object_server import ObjectServer  # noqa: E402
from harness.postgres_backend import PostgresBackend  # noqa: E402
from harness.warehouse import Warehouse  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    # A flag as well as the variable, so that a plain run can never spend the user's money.
    parser.addoption("--live", action="store_true", help="use $STOWLINE_LIVE_PROJECT as BigQuery")


def pytest_configure(config: pytest.Config) -> None:
    os.environ["STOWLINE_DUCKDB_EXTENSIONS"] = EXTENSION_FOLDERS
    config.addinivalue_line("markers", "slow: run only by make test-slow")
    config.addinivalue_line("markers", "live: runs on real BigQuery when --live is given")


@pytest.fixture(scope="session")
def program() -> Path:
    """The program under test: `$STOWLINE`, or else the one in the build folder."""
    built = Path(__file__).parent.parent / "build" / "bin" / "stowline"
    path = Path(os.environ.get("STOWLINE", built)).resolve()
    if not path.is_file():
        pytest.fail(f"{path} is missing: run make, or set STOWLINE", pytrace=False)
    return path


@pytest.fixture
def warehouse(program: Path, tmp_path: Path) -> Warehouse:
    """An empty DuckDB warehouse in a folder of its own."""
    return Warehouse(program, tmp_path, DuckDbBackend(tmp_path / "warehouse.duckdb"))


@pytest.fixture
def duckdb2(program: Path, tmp_path: Path) -> Warehouse:
    """An empty file that DuckDB 2.x has made."""
    backend = DuckDb2Backend(tmp_path / "warehouse.duckdb")
    backend.execute("main", "SELECT 1")
    return Warehouse(program, tmp_path, backend)


@pytest.fixture(params=["warehouse", "duckdb2"], ids=["1.5", "2.x"])
def any_duckdb(request: pytest.FixtureRequest) -> Warehouse:
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def postgres_server() -> Iterator[Server]:
    # A load must not depend on these being as usual.
    odd = {"timezone": "Asia/Kathmandu", "bytea_output": "escape"}
    with running(fsync="off", autovacuum="off", shared_buffers="32MB", **odd) as server:
        # The names that SQL in the tests shares with the other warehouses.
        server.execute("CREATE DOMAIN int64 AS bigint; CREATE DOMAIN string AS text", "template1")
        yield server


@pytest.fixture
def postgres(program: Path, tmp_path: Path, postgres_server: Server) -> Iterator[Warehouse]:
    """An empty database on a real server."""
    backend = PostgresBackend(postgres_server)
    yield Warehouse(program, tmp_path, backend)
    sessions = f"FROM pg_stat_activity WHERE datname = '{backend.database}'"
    postgres_server.execute(f"SELECT pg_terminate_backend(pid) {sessions}")
    postgres_server.execute(f"DROP DATABASE {backend.database}")


@pytest.fixture
def lake(program: Path, tmp_path: Path) -> Warehouse:
    """A lake that does not exist yet, whose catalog is a file."""
    return Warehouse(program, tmp_path, LakeBackend(tmp_path / "lake.ducklake"))


@pytest.fixture
def shared_lake(program: Path, tmp_path: Path, postgres: Warehouse) -> Warehouse:
    """The same with its catalog in PostgreSQL."""
    backend = LakeBackend(tmp_path / "lake.ducklake", postgres.destination)
    return Warehouse(program, tmp_path, backend)


@pytest.fixture(params=["lake", "shared_lake"])
def any_lake(request: pytest.FixtureRequest) -> Warehouse:
    return request.getfixturevalue(request.param)


@pytest.fixture
def store(warehouse: Warehouse) -> Iterator[ObjectServer]:
    """An empty bucket, which `warehouse.env` reaches."""
    server = ObjectServer()
    warehouse.env = server.environment(warehouse.env, warehouse.folder)
    yield server
    server.close()


@pytest.fixture(scope="session")
def emulator(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Emulator]:
    started = Emulator(tmp_path_factory.mktemp("emulator"))
    yield started
    started.stop()


@pytest.fixture(scope="session")
def syntax(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Syntax:
    cache = getattr(request.config, "cache", None)
    return Syntax(cache.mkdir("zetasql") if cache else tmp_path_factory.mktemp("zetasql"))


@pytest.fixture
def proxy(
    emulator: Emulator, syntax: Syntax, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Proxy]:
    """An empty stand-in for BigQuery."""
    emulator.reset()
    started = Proxy(emulator, syntax, tmp_path_factory.mktemp("proxy"))
    yield started
    started.close()
    if started.problems:
        pytest.fail("\n\n".join(started.problems), pytrace=False)


@pytest.fixture
def bigquery(program: Path, tmp_path: Path, proxy: Proxy) -> Warehouse:
    """An empty warehouse on the stand-in."""
    client = {
        "endpoint": proxy.url,
        "storage_endpoint": proxy.url,
        "credentials": str(proxy.key_file),
        "retry_delay": 0.01,
    }
    backend = BigQueryBackend(proxy.project, proxy.call, {"bigquery": client})
    warehouse = Warehouse(program, tmp_path, backend)
    # A command that names no key must find this one, not the user's or a metadata server.
    warehouse.env["GOOGLE_APPLICATION_CREDENTIALS"] = str(proxy.key_file)
    warehouse.env["no_proxy"] = "127.0.0.1"
    return warehouse


@pytest.fixture(scope="session")
def live(request: pytest.FixtureRequest) -> bool:
    return request.config.getoption("--live")


@pytest.fixture
def live_bigquery(program: Path, tmp_path: Path) -> Iterator[Warehouse]:
    """A new dataset in the user's project, which is removed afterwards."""
    project = os.environ.get("STOWLINE_LIVE_PROJECT")
    if not project:
        pytest.skip("STOWLINE_LIVE_PROJECT is not set")
    from drivers.bigquery.live import EXPIRING, LOAD_CAP, LiveClient, new_dataset_name

    backend = BigQueryBackend(project, LiveClient.of_the_user().call, {})
    warehouse = Warehouse(program, tmp_path, backend)
    warehouse.dataset = dataset = new_dataset_name()
    warehouse.load_flags = [f"--max-bytes-billed={LOAD_CAP}"]
    backend.create_dataset(dataset, **EXPIRING)
    yield warehouse
    backend.call("DELETE", f"{TableName(project, dataset, '').dataset_path}?deleteContents=true")


@pytest.fixture
def any_bigquery(request: pytest.FixtureRequest, live: bool) -> Warehouse:
    return request.getfixturevalue("live_bigquery" if live else "bigquery")
