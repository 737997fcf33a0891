"""What a user has built on a table survives a load, or is named by the refusal."""

import pytest

MERGE = {"write_disposition": "merge", "primary_key": "id"}
RECREATE = {"write_disposition": {"disposition": "replace", "recreate": True}}
TRIGGER = """
    CREATE TABLE seen (id bigint);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF NEW.id < 0 THEN RAISE 'no negative ids'; END IF;
      INSERT INTO main.seen VALUES (NEW.id); RETURN NEW; END $$;
    CREATE TRIGGER audit BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
"""
INDEXES = "SELECT tablename, regexp_replace(indexdef, '.*btree ', '') FROM pg_indexes"


def refusal(postgres, records, options=None):
    before = postgres.snapshot()
    said = postgres.load(records, options, status=1).stderr
    assert postgres.snapshot() == before
    assert not postgres.work_files()
    return said


def indexes(postgres):
    return sorted(postgres.sql(f"{INDEXES} WHERE schemaname = 'main'"))


@pytest.mark.parametrize(
    "options", [{}, MERGE, {"write_disposition": "replace"}], ids=["append", "merge", "replace"]
)
def test_they_survive_a_load_that_adds_a_column(postgres, options):
    postgres.load([{"id": 1}])
    postgres.sql(
        f"{TRIGGER} CREATE VIEW v AS SELECT id FROM t; GRANT SELECT ON t TO PUBLIC;"
        "CREATE UNIQUE INDEX mine ON t (id); ALTER TABLE t ADD note text DEFAULT 'n',"
        "ADD twice bigint GENERATED ALWAYS AS (id * 2) STORED, ADD span interval,"
        "ADD serial int GENERATED ALWAYS AS IDENTITY"
    )
    postgres.load([{"id": 2, "tier": "a"}], options)
    assert postgres.sql("SELECT note, twice, serial FROM t WHERE id = 2") == [["n", 4, 2]]
    assert postgres.sql("SELECT max(id) FROM v JOIN seen USING (id)") == [[2]]
    assert postgres.sql("SELECT has_table_privilege('public', 't', 'SELECT')") == [[True]]
    assert indexes(postgres) == [["t", "(id)"]]


def test_a_foreign_key_keeps_a_trigger_from_orphaning_nested_rows(postgres):
    postgres.load([{"id": 1, "lines": ["a"]}], MERGE)
    postgres.sql(
        "CREATE FUNCTION sift() RETURNS trigger LANGUAGE plpgsql AS"
        " $$ BEGIN IF NEW.id < 0 THEN RETURN NULL; END IF; RETURN NEW; END $$;"
        "CREATE TRIGGER sift BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION sift();"
        "ALTER TABLE t ADD UNIQUE (_dlt_id); ALTER TABLE t__lines ADD CONSTRAINT parent"
        " FOREIGN KEY (_dlt_parent_id) REFERENCES t (_dlt_id) DEFERRABLE"
    )
    assert '"parent"' in refusal(postgres, [{"id": -1, "lines": ["b"]}], MERGE)
    postgres.load([{"id": 1, "lines": ["c"]}, {"id": -1}], MERGE)
    assert postgres.sql("SELECT id, value FROM t, t__lines") == [[1, "c"]]


def test_recreate_carries_them_over_or_names_them(postgres):
    postgres.load([{"id": 1, "old": 1}])
    postgres.sql(
        f"{TRIGGER} GRANT SELECT (id) ON t TO PUBLIC; CREATE INDEX by_old ON t (old);"
        "ALTER TABLE t ADD PRIMARY KEY (id); CREATE VIEW v AS SELECT id FROM t;"
        "ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO PUBLIC"
    )
    assert "view main.v depends on table" in refusal(postgres, [{"id": 2}], RECREATE)
    postgres.sql("DROP VIEW v")
    assert "the index by_old does not suit" in refusal(postgres, [{"id": 2}], RECREATE)
    postgres.load([{"id": 2, "old": "text", "new": 1}], RECREATE)
    assert indexes(postgres) == [["t", "(id)"], ["t", "(old)"]]
    assert postgres.sql("TABLE seen") == [[2]]
    rights = "has_column_privilege('public', 't', 'id', 'SELECT'), has_table_privilege"
    assert postgres.sql(f"SELECT {rights}('public', 't', 'SELECT, INSERT')") == [[True, False]]
    postgres.sql("CREATE POLICY own_rows ON t USING (id > 0)")
    assert "the policy own_rows" in refusal(postgres, [{"id": 3}], RECREATE)


def test_recreate_with_the_same_columns_keeps_a_view(postgres):
    postgres.load([{"id": 1}])
    postgres.sql("CREATE VIEW v AS SELECT id FROM t")
    assert postgres.load([{"id": 2}], RECREATE).report["tables"][0]["rows_deleted"] == 1
    assert postgres.sql("TABLE v") == [[2]]


@pytest.mark.parametrize(
    ("sql", "record", "options", "said"),
    [
        (TRIGGER, {"id": -1}, {}, "no negative ids. That comes from the trigger audit"),
        ("CREATE UNIQUE INDEX mine ON t (id)", {"id": 1}, {}, "or drop mine"),
        ("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 5)", {"id": 5}, {}, "or drop small"),
        ("CREATE VIEW v AS TABLE t", {"id": 1.5}, {"type_conflict": "widen"}, "view main.v"),
        ("ALTER TABLE t ADD code varchar(2)", {"code": "abc"}, {}, "in the column code"),
        ("ALTER TABLE t ADD code varchar(2)", {"code": "ab "}, {}, "t.code cannot hold"),
        (
            "ALTER TABLE t ADD at timestamptz(0)",
            {"at": "2026-10-01T00:00:00.5Z"},
            {},
            "t.at cannot",
        ),
        ("ALTER TABLE t ADD u uuid", {"u": "x"}, {}, "t.u cannot hold"),
        ("ALTER TABLE t RENAME TO u; CREATE VIEW t AS TABLE u", {"id": 1}, {}, "t is a view"),
        (
            "ALTER TABLE t ADD PRIMARY KEY (id);"
            "CREATE TABLE notes (id bigint CONSTRAINT owner REFERENCES t ON DELETE CASCADE)",
            {"id": 1},
            MERGE,
            "the foreign key owner would carry that into main.notes",
        ),
    ],
)
def test_what_they_prevent_is_refused_by_name(postgres, sql, record, options, said):
    postgres.load([{"id": 1}])
    postgres.sql(sql)
    assert said in refusal(postgres, [record], options)


def test_a_deferrable_foreign_key_lets_a_merge_put_its_row_back(postgres):
    postgres.load([{"id": 1}])
    postgres.sql(
        "ALTER TABLE t ADD PRIMARY KEY (id); CREATE TABLE notes AS SELECT id FROM t;"
        "ALTER TABLE notes ADD CONSTRAINT owner FOREIGN KEY (id) REFERENCES t DEFERRABLE"
    )
    postgres.load([{"id": 1, "tier": 2}], MERGE)
    assert postgres.sql("SELECT tier FROM notes JOIN t USING (id)") == [[2]]
    assert "owner" in refusal(postgres, [{"id": 2}], {"write_disposition": "replace"})


def test_a_hand_made_table_keeps_its_types_and_its_capitals(postgres):
    postgres.sql(
        "CREATE TYPE mood AS ENUM ('ok', 'bad'); CREATE DOMAIN few AS int CHECK (VALUE < 9);"
        'CREATE TABLE t ("Id" uuid, "Day" date, mood mood, n few, s smallint, r real, j json,'
        ' price numeric, at timestamp(3)) PARTITION BY LIST ("Day");'
        "CREATE TABLE rest PARTITION OF t DEFAULT"
    )
    row = {"id": "6f1c0e0a-2b5d-4c1e-9a57-0d3c5b7e9f11", "day": "2026-10-01", "mood": "ok", "n": 1}
    row |= {"s": -2, "r": 0.5, "j": {"a": [1]}, "price": 1.25, "at": "2026-10-01T08:00:00.123"}
    options = MERGE | {"columns": {"day": {"partition": True}}, "propagate": ["day"]}
    for mood in ("ok", "bad"):
        postgres.load([row | {"mood": mood, "tags": [mood]}], options)
    assert postgres.sql('SELECT "Id", "Day", mood, n, s, r, j, price::float, at FROM t') == [
        [*(row | {"mood": "bad", "at": "2026-10-01T08:00:00.123000"}).values()]
    ]
    assert postgres.sql("SELECT value FROM t__tags") == [["bad"]]


def test_widening_never_rounds_a_numeric_that_has_no_limit(postgres):
    postgres.sql("CREATE TABLE t AS SELECT 0.1000000000000000000001::numeric AS n")
    assert "t.n" in refusal(postgres, [{"n": 1e40}], {"type_conflict": "widen"})


def test_row_security_is_obeyed(postgres):
    postgres.load([{"id": 1}])
    name = postgres.backend.login = f"guest_of_{postgres.backend.database}"
    postgres.env["PGPASSWORD"] = "guest"
    postgres.sql(
        f"CREATE ROLE {name} LOGIN PASSWORD 'guest'; GRANT USAGE ON SCHEMA main TO {name};"
        f"GRANT ALL ON ALL TABLES IN SCHEMA main TO {name};"
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY small ON t USING (id < 5)"
    )
    postgres.load([{"id": 1}, {"id": 2}], {"primary_key": "id", "write_disposition": "append"})
    assert "row-level security" in postgres.load([{"id": 7}], status=3).stderr
    assert postgres.sql("SELECT sum(id)::int FROM t") == [[4]]


def test_only_loads_that_seek_rows_make_indexes(postgres):
    records = [{"id": 1, "day": "2026-10-01", "tags": ["a"]}]
    postgres.load(records, table="appended")
    postgres.load(records, MERGE, table="merged")
    by_day = {"strategy": "replace-partitions"}
    options = {"write_disposition": by_day, "columns": {"day": {"partition": True}}}
    for _ in range(2):
        postgres.load(records, options, table="days")
    assert indexes(postgres) == [
        ["days", "(day)"],
        ["days__tags", "(day)"],
        ["merged", "(id)"],
        ["merged__tags", "(_dlt_root_id)"],
    ]


def test_its_own_index_refuses_no_key(postgres):
    postgres.load([{"id": "short"}], MERGE)
    long = "".join(f"{n * 2654435761 % 2**32:x}" for n in range(1000))
    for number in (1, 2):
        postgres.load([{"id": long, "n": number}], MERGE)
    assert postgres.sql("SELECT count(*), sum(n)::int FROM t") == [[2, 2]]


def test_a_nested_table_is_indexed_once_its_loads_are_small_beside_it(postgres):
    merge = {"write_disposition": "merge", "primary_key": "id"}
    indexes = "SELECT count(*) FROM pg_indexes WHERE tablename = 't__l'"
    for flags in (["--dry-run"], [], []):
        postgres.load([{"id": 1, "l": list(range(10_000))}], merge, flags=flags)
    assert postgres.sql(indexes) == [[0]]
    postgres.load([{"id": 2, "l": [1]}], merge)
    assert postgres.sql(indexes) == [[1]]
