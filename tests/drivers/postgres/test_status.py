"""`status` for a role that may read only some datasets."""


def test_a_dataset_that_cannot_be_read_hides_no_other(postgres):
    for postgres.dataset in ("shop", "main"):
        postgres.load([{"id": 1}])
    reader = f"reader_of_{postgres.backend.database}"
    postgres.sql(
        f"CREATE ROLE {reader} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA shop, main TO {reader};"
        f"GRANT SELECT ON ALL TABLES IN SCHEMA shop TO {reader}"
    )
    postgres.backend.login = reader
    postgres.env["PGPASSWORD"] = "x"

    said = postgres.run("status", postgres.destination).stdout
    assert "Dataset shop:" in said and "permission denied" in said
    assert "No load was committed" not in said
    main, shop = postgres.run("status", postgres.destination, "--json").report["datasets"]
    assert (main["tables"], [table["rows"] for table in shop["tables"]]) == ([], [1])
    refused = postgres.run("status", postgres.destination, "--dataset=main", status=3)
    assert "permission denied" in refused.stderr
