-- What a DuckDB user would write with no loader: orders.jsonl as the rows of four linked tables.
-- It opens the transaction that create_orders.sql or insert_orders.sql commits.

-- Stable across runs, and as long as one of dlt's row ids.
CREATE TEMP MACRO row_id(seed) AS md5(seed)[:14];

BEGIN;

-- Each level is staged with its lists, so the file is parsed once and no list is unnested twice.
CREATE TEMP TABLE staged_orders AS
SELECT row_id(order_id) AS id, *
FROM read_ndjson('orders.jsonl');

CREATE TEMP TABLE staged_lines AS
SELECT row_id(parent || idx) AS id, parent, idx, item.*
FROM (
    SELECT id AS parent, unnest(range(len(lines))) AS idx, unnest(lines) AS item
    FROM staged_orders
);

CREATE TEMP TABLE staged_parts AS
SELECT row_id(parent || idx) AS id, parent, idx, item.*
FROM (
    SELECT id AS parent, unnest(range(len(parts))) AS idx, unnest(parts) AS item
    FROM staged_lines
);

CREATE TEMP VIEW new_orders AS
SELECT
    order_id,
    event_day,
    CAST(createdAt AS TIMESTAMPTZ) AS created_at,
    status,
    gift,
    note,
    customer['id'] AS customer__id,
    customer['email'] AS customer__email,
    customer['address']['city'] AS customer__address__city,
    customer['address']['zip'] AS customer__address__zip,
    'baseline' AS _dlt_load_id,
    id AS _dlt_id
FROM staged_orders;

CREATE TEMP VIEW new_orders__lines AS
SELECT
    line, sku, quantity, unitPrice AS unit_price,
    parent AS _dlt_parent_id, idx AS _dlt_list_idx, id AS _dlt_id
FROM staged_lines;

CREATE TEMP VIEW new_orders__lines__parts AS
SELECT part, weight, parent AS _dlt_parent_id, idx AS _dlt_list_idx, id AS _dlt_id
FROM staged_parts;

CREATE TEMP VIEW new_orders__lines__parts__serials AS
SELECT item.serial, parent AS _dlt_parent_id, idx AS _dlt_list_idx, row_id(parent || idx) AS _dlt_id
FROM (
    SELECT id AS parent, unnest(range(len(serials))) AS idx, unnest(serials) AS item
    FROM staged_parts
);
