"""A role that lacks a right is told which to be granted."""

import pytest

from drivers.postgres.server import ADMIN

MERGE = {"write_disposition": "merge", "primary_key": "id"}
REPLACE = {"write_disposition": "replace"}
RECREATE = {"write_disposition": {"disposition": "replace", "recreate": True}}
ORDERS = [{"id": 1, "lines": [{"sku": "a"}]}]


@pytest.fixture
def role(postgres):
    """It has no rights, and the admin has loaded `t`."""
    postgres.load(ORDERS, MERGE)
    database = postgres.backend.database
    name = postgres.backend.login = f"guest_of_{database}"
    postgres.sql(
        f"CREATE ROLE {name} LOGIN PASSWORD 'secret';"
        f"REVOKE TEMPORARY ON DATABASE {database} FROM PUBLIC"
    )
    postgres.env["PGPASSWORD"] = "secret"
    return name


def grant_all(postgres, role):
    postgres.sql(
        f"GRANT ALL ON SCHEMA main TO {role}; GRANT ALL ON ALL TABLES IN SCHEMA main TO {role}"
    )


def advice(result):
    return result.stderr.splitlines()[0].partition("have an administrator run: ")[2]


@pytest.mark.parametrize(
    ("taken", "records", "options", "wanted"),
    [
        ("USAGE ON SCHEMA main", ORDERS, MERGE, "GRANT USAGE ON SCHEMA main"),
        ("CREATE ON SCHEMA main", ORDERS, MERGE, "GRANT CREATE ON SCHEMA main"),
        ("SELECT ON _stowline_tables", ORDERS, {}, "GRANT SELECT ON TABLE main._stowline_tables"),
        ("INSERT ON _dlt_loads", ORDERS, {}, "GRANT INSERT ON TABLE main._dlt_loads"),
        ("INSERT ON t, t__lines", ORDERS, {}, "GRANT INSERT ON TABLE main.t, main.t__lines"),
        ("DELETE, INSERT ON t", ORDERS, REPLACE, "GRANT DELETE, INSERT ON TABLE main.t"),
        ("TRUNCATE ON t", [{"id": 2, "tier": "a"}], {}, "ALTER TABLE main.t OWNER"),
    ],
)
def test_the_error_names_just_what_is_lacking(postgres, role, taken, records, options, wanted):
    grant_all(postgres, role)
    postgres.sql(f"REVOKE {taken} FROM {role}")
    before = postgres.snapshot()
    assert advice(postgres.load(records, options, status=3)) == f"{wanted} TO {role}"
    assert postgres.snapshot() == before
    postgres.sql(f"{wanted} TO {role}")
    postgres.load(records, options)


def test_a_recreate_that_only_empties_needs_no_owner(postgres, role):
    postgres.backend.login = ADMIN
    postgres.load(ORDERS, RECREATE)
    postgres.backend.login = role
    grant_all(postgres, role)
    postgres.sql(f"REVOKE DELETE ON t FROM {role}")
    wanted = f"GRANT DELETE ON TABLE main.t TO {role}"
    assert advice(postgres.load(ORDERS, RECREATE, status=3)) == wanted
    postgres.sql(wanted)
    postgres.load(ORDERS, RECREATE)


def test_a_role_with_no_rights_is_told_those_to_read_and_then_those_to_write(postgres, role):
    for _ in range(2):
        postgres.sql(advice(postgres.load(ORDERS, MERGE, status=3)))
    postgres.load(ORDERS, MERGE)


def test_a_new_schema_takes_a_right_on_the_database(postgres, role):
    postgres.dataset = "another"
    wanted = f"GRANT CREATE ON DATABASE {postgres.backend.database} TO {role}"
    assert advice(postgres.load(ORDERS, status=3)) == wanted


def test_a_policy_is_not_taken_for_a_missing_grant(postgres, role):
    grant_all(postgres, role)
    postgres.sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY")
    said = postgres.load(ORDERS, status=3).stderr
    assert "row-level security policy" in said and "has the rights that Stowline itself" in said


def test_a_query_says_what_it_needs(postgres, role):
    said = postgres.run("query", postgres.destination, "TABLE main.t", status=3).stderr
    assert "USAGE on each schema and SELECT on each table" in said
