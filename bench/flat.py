"""Generate a flat table of sales, as CSV or Parquet by the output's extension."""

import argparse
from pathlib import Path

import duckdb

SALES = """
CREATE MACRO draw(i, salt, below) AS (hash(i * 16 + salt) % below)::BIGINT;
CREATE VIEW sales AS
SELECT
    i + 1 AS sale_id,
    DATE '2026-01-01' + (i // 10000)::INTEGER AS sale_day,
    to_timestamp(1767225600 + (i // 10000) * 86400 + draw(i, 0, 86400)) AS sold_at,
    draw(i, 1, 100000) AS customer_id,
    'user' || customer_id || '@example.org' AS email,
    ['Dublin', 'Malmö', 'Asunción', 'Zagreb', 'Denver', '大阪', 'Accra', 'Washington, D.C.']
        [1 + draw(i, 2, 8)] AS city,
    'SKU-' || lpad(draw(i, 3, 20000)::VARCHAR, 5, '0') AS sku,
    1 + draw(i, 4, 9) AS quantity,
    (100 + draw(i, 5, 50000)) / 100 AS unit_price,
    if(draw(i, 6, 4) = 0, draw(i, 7, 40) / 100, NULL) AS discount,
    draw(i, 8, 10) = 0 AS gift,
    if(draw(i, 9, 5) = 0, 'ring the bell marked "B' || draw(i, 10, 99) || '"', NULL) AS note
FROM range({count}) AS numbers(i)
"""
# DuckDB would write a timestamp with a space and a bare +00, which is not ISO 8601.
AS_CSV = (
    "SELECT * REPLACE (strftime(sold_at::TIMESTAMP, '%Y-%m-%dT%H:%M:%SZ') AS sold_at) FROM sales"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--count", type=int, required=True)
    args = parser.parse_args()
    with duckdb.connect() as db:
        db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        db.execute(SALES.format(count=args.count))
        if args.output.suffix == ".csv":
            db.sql(AS_CSV).write_csv(str(args.output))
        elif args.output.suffix == ".parquet":
            db.table("sales").write_parquet(str(args.output))
        else:
            parser.error("the output must end in .csv or .parquet")


if __name__ == "__main__":
    main()
