# How documents become tables, and how append, replace and delete-insert treat them.

- name: objects flatten, and an empty one leaves nothing
  load: [{sku: 1, ship: {to: {city: Oslo, zip: "0150"}, fast: true}, extra: {}, deep: {er: {}}}]
  columns:
    t: {sku: bigint, ship__to__city: text, ship__to__zip: text, ship__fast: bool}
  rows: [{sku: 1, ship__to__city: Oslo, ship__to__zip: "0150", ship__fast: true}]

- name: lists become linked tables that keep their order
  load:
    - {sku: 1, lines: [{n: 2, parts: [{serials: [z, a]}, {serials: []}]}, {n: 1}]}
    - {sku: 2, lines: [], never: []}
  rows:
    - sku: 1
      t__lines:
        - {n: 2, t__lines__parts: [{t__lines__parts__serials: [{value: z}, {value: a}]}, {}]}
        - {n: 1}
    - {sku: 2}
  counts: {t__never: null}
  types:
    t._dlt_id: text
    t._dlt_load_id: text
    t._dlt_parent_id: null
    t__lines._dlt_parent_id: text
    t__lines._dlt_list_idx: bigint
    t__lines._dlt_load_id: null
    t__lines._dlt_root_id: null
  report:
    status: loaded
    roots: [{name: t, write: append, counts: {records_read: 2}}]
    tables:
      t: {root: t, rows_staged: 2, rows_inserted: 2, rows_deleted: 0}
      t__lines__parts__serials: {root: t, rows_inserted: 2}

- name: a list inside objects takes their path as its name
  load: [{cart: {owner: {cards: [{bank: {tags: [x]}}]}}}]
  rows: [{t__cart__owner__cards: [{t__cart__owner__cards__bank__tags: [{value: x}]}]}]

- name: lists of lists get a table for each level
  load: [{ring: [[[1, 2], []], [], [[3]]]}]
  rows:
    - t__ring:
        - t__ring__list: [{t__ring__list__list: [{value: 1}, {value: 2}]}, {}]
        - {}
        - t__ring__list: [{t__ring__list__list: [{value: 3}]}]

- name: nulls, scalars, objects and lists keep their places in one list
  load: [{bag: [null, 5, {}, {k: 1}, [6], {value: 7}, null]}]
  rows:
    - t__bag: [{}, {value: 5}, {}, {k: 1}, {t__bag__list: [{value: 6}]}, {value: 7}, {}]

- name: a field is a list in one record, an object in another and a scalar in a third
  steps:
    - load: [{author: [{name: A}, {name: B}]}, {author: {name: C}}, {author: D}, {author: null}]
    - load: [{author: {name: E, links: [u]}}]
  rows:
    - {t__author: [{name: A}, {name: B}]}
    - {author__name: C}
    - {author: D}
    - {}
    - {author__name: E, t__author__links: [{value: u}]}

- name: equal records stay apart, within a load and across loads
  steps:
    - load: [{l: [1, 1]}, {l: [1, 1]}]
    - load: [{l: [1, 1]}]
  counts: {t: 3, t__l: 6}
  queries:
    SELECT count(DISTINCT _dlt_id) FROM t: [[3]]
    SELECT count(*), max(status) FROM _dlt_loads: [[2, 0]]
    SELECT count(*) FROM t JOIN _dlt_loads ON load_id = _dlt_load_id GROUP BY load_id: [[2], [1]]

- name: records with no fields are still rows
  load: [{}, {}]
  rows: [{}, {}]

- name: a field that is null throughout makes no column, and is reported
  options: {columns: {declared: {data_type: date}}}
  load: [{sku: 1, gone: null, declared: null, l: [{k: 1}]}]
  columns: {t: {sku: bigint, declared: date}, t__l: {k: bigint}}
  report: {roots: [{null_fields: [t.gone]}]}

- name: new columns and tables are added, reported and recorded
  steps:
    - load: [{sku: 1}]
      report: {schema_changes: [{change: create_table, dataset: cases, table: t}]}
    - load: [{sku: 2, tier: gold}]
      report: {schema_changes: [{change: add_column, table: t, column: tier}]}
    - load: [{tags: [a]}]
      report: {schema_changes: [{change: create_table, table: t__tags}]}
    - load: [{sku: 4}]
      report: {schema_changes: []}
  rows: [{sku: 1}, {sku: 2, tier: gold}, {t__tags: [{value: a}]}, {sku: 4}]
  queries:
    SELECT count(*) > 0 FROM _stowline_tables s WHERE s::VARCHAR LIKE '%t__tags%': [[true]]

- name: a column added by hand keeps its type and is filled
  steps:
    - load: [{sku: 1}]
    - sql: ALTER TABLE t ADD COLUMN code VARCHAR; ALTER TABLE t ADD COLUMN note VARCHAR
    - load: [{sku: 2, code: 12}]
  rows: [{sku: 1}, {sku: 2, code: "12"}]

# max_table_nesting

- name: nesting 0 keeps every object and list as json
  options: {max_table_nesting: 0}
  load: [{sku: 1, o: {mixedCase: [1, null]}, l: [], e: {}}]
  columns: {t: {sku: bigint, o: json, l: json, e: json}}
  rows: [{sku: 1, o: {mixedCase: [1, null]}, l: [], e: {}}]

- name: a nested table costs one level, whatever objects surround it
  options: {max_table_nesting: 2}
  load: [{a: {l: [{m: [{n: [1], o: {p: 1}}], q: {r: 1, s: {u: 1}}}], b: {c: {d: 1}, e: 2}}}]
  rows:
    - a__b__c: {d: 1}
      a__b__e: 2
      t__a__l: [{q__r: 1, q__s: {u: 1}, t__a__l__m: [{n: [1], o: {p: 1}}]}]

- name: a list directly in a list costs two levels
  steps:
    - {table: two, options: {max_table_nesting: 2}, load: [{g: [[1, 2]]}]}
    - {table: three, options: {max_table_nesting: 3}, load: [{g: [[1, 2]]}]}
    - {table: two, rows: [{two__g: [{list: [1, 2]}]}]}
    - {table: three, rows: [{three__g: [{three__g__list: [{value: 1}, {value: 2}]}]}]}

# propagate

- name: propagate reaches every nested table, wherever the field stands in the record
  options: {propagate: [shopId, day]}
  load:
    - {lines: [{parts: [{n: 1}]}], tags: [x], grid: [[1]], shopId: 7, day: 2026-10-01}
    - {shopId: 8, tags: [y]}
  rows:
    - shop_id: 7
      day: 2026-10-01
      t__lines:
        - {shop_id: 7, day: 2026-10-01, t__lines__parts: [{n: 1, shop_id: 7, day: 2026-10-01}]}
      t__tags: [{value: x, shop_id: 7, day: 2026-10-01}]
      t__grid:
        - {shop_id: 7, day: 2026-10-01, t__grid__list: [{value: 1, shop_id: 7, day: 2026-10-01}]}
    - {shop_id: 8, t__tags: [{value: y, shop_id: 8}]}
  types: {t__lines__parts.day: date, t__tags.shop_id: bigint}

- name: a propagated column has the root's type, even where its own values are narrower
  options: {propagate: [code]}
  load: [{code: 1, l: [a]}, {code: n/a}]
  rows: [{code: "1", t__l: [{value: a, code: "1"}]}, {code: n/a}]

- name: propagate takes a flattened column
  options: {propagate: [meta__region]}
  load: [{meta: {region: eu}, l: [1]}]
  rows: [{meta__region: eu, t__l: [{value: 1, meta__region: eu}]}]

- name: propagate never overwrites a child's own value
  options: {propagate: [region]}
  steps:
    - load: [{region: eu, stops: [{region: eu}]}]
    - load: [{region: eu}, {region: eu, stops: [{region: asia}]}]
      refused: [stops, region, rename, line 2]
    - load: [{region: us, stops: [{region: asia}]}]
      options: {rename: {stops.region: stop_region}}
  rows:
    - {region: eu, t__stops: [{region: eu}]}
    - {region: us, t__stops: [{region: us, stop_region: asia}]}

# append and replace

- name: append with no rows changes nothing
  steps:
    - load: [{sku: 1, l: [1]}]
    - load: []
      report: {status: loaded, roots: [{counts: {records_read: 0}}]}
  rows: [{sku: 1, t__l: [{value: 1}]}]

- name: replace covers nested tables that the load has no rows for, and keeps the columns
  options: {write_disposition: replace}
  steps:
    - load: [{was: 1, a: [{b: [1, 2]}], c: [1]}, {was: 2}]
    - load: [{now: 1, c: [9]}]
      report:
        roots: [{write: replace}]
        tables:
          t: {rows_deleted: 2, rows_inserted: 1}
          t__a__b: {rows_deleted: 2, rows_inserted: 0}
      rows: [{now: 1, t__c: [{value: 9}]}]
      types: {t.was: bigint}
    - load: []
  counts: {t: 0, t__a: 0, t__a__b: 0, t__c: 0}

- name: a user's table named like a nested one survives a replace
  table: orders
  options: {write_disposition: replace}
  foreign: [orders__lines_backup, orders__notes]
  steps:
    - load: [{sku: 1, lines: [{n: 1}, {n: 2}]}]
    - sql: |
        CREATE TABLE orders__lines_backup AS SELECT * FROM orders__lines;
        CREATE TABLE orders__notes AS SELECT 'mine' AS note
    - load: [{sku: 2, lines: [{n: 3}]}]
    - load: [{sku: 2, lines: [{n: 4}]}]
      options: {write_disposition: merge, primary_key: sku}
    - load: [{sku: 3}]
      options: {write_disposition: {disposition: replace, recreate: true}}
  rows: [{sku: 3}]
  queries:
    SELECT n FROM orders__lines_backup: [[1], [2]]
    SELECT * FROM orders__notes: [[mine]]

- name: a replace leaves other roots alone, whatever they are called
  options: {write_disposition: replace}
  steps:
    - {table: t__archive, load: [{kept: 1, l: [1]}]}
    - {table: t2, load: [{kept: 2, l: [2]}]}
    - load: [{sku: 1, l: [3]}]
    - load: [{sku: 2}]
  foreign: [t__archive__l]
  counts: {t: 1, t__l: 0, t__archive: 1, t2: 1, t2__l: 1}
  queries: {SELECT value FROM t__archive__l: [[1]]}

- name: a nested table dropped by hand needs no repair
  options: {write_disposition: replace}
  steps:
    - load: [{a: [1], b: [2]}]
    - sql: DROP TABLE t__a; DROP TABLE t__b
    - load: [{a: [3]}]
  rows: [{t__a: [{value: 3}]}]

# delete-insert

- name: delete-insert replaces a key with its nested rows at every depth
  options: {write_disposition: merge, primary_key: sku}
  steps:
    - load: [{sku: 1, a: [{b: [1, 2]}], c: [1]}, {sku: 2, a: [{b: [3]}]}]
    - load: [{sku: 1, a: [{k: 1}]}, {sku: 3}]
      report:
        roots: [{write: delete-insert}]
        tables:
          t: {rows_deleted: 1, rows_inserted: 2}
          t__a: {rows_deleted: 1, rows_inserted: 1}
          t__a__b: {rows_deleted: 2, rows_inserted: 0}
  rows:
    - {sku: 1, t__a: [{k: 1}]}
    - {sku: 2, t__a: [{t__a__b: [{value: 3}]}]}
    - {sku: 3}
  queries: {SELECT count(_dlt_root_id) FROM t__a__b: [[1]]}

- name: of duplicate keys the last wins, but the first under compat dlt
  options: {write_disposition: merge, primary_key: sku}
  steps:
    - load: &twice [{sku: 1, l: [{m: [first]}]}, {sku: 1, l: [{m: [last]}]}]
      rows: [{sku: 1, t__l: [{t__l__m: [{value: last}]}]}]
    - load: *twice
      options: {compat: dlt}
      rows: [{sku: 1, t__l: [{t__l__m: [{value: first}]}]}]

- name: a compound key matches on all its columns, in the source's spelling
  options: {write_disposition: merge, primary_key: [shopId, code]}
  steps:
    - load: [{shopId: 1, code: "1x"}, {shopId: 11, code: x}, {shopId: 1, code: x}]
    - load: [{shopId: 11, code: x, new: true}]
  rows: [{shop_id: 1, code: 1x}, {shop_id: 11, code: x, new: true}, {shop_id: 1, code: x}]

- name: a merge key replaces groups and keeps duplicates
  options: {write_disposition: merge, merge_key: batch}
  steps:
    - load: [{batch: a, l: [1]}, {batch: a, l: [2]}, {batch: b, l: [3]}]
    - load: [{batch: a}, {batch: a}]
  rows: [{batch: a}, {batch: a}, {batch: b, t__l: [{value: 3}]}]

- name: a null key is refused unless it is declared nullable
  options: {write_disposition: merge, primary_key: sku}
  steps:
    - load: [{sku: 1}, {other: 1}]
      refused: [sku, line 2]
    - options: &nullable {columns: {sku: {data_type: bigint, nullable: true}}}
      load: [{sku: 1}, {sku: null, l: [old]}]
    - options: *nullable
      load: [{l: [new]}]
  rows: [{sku: 1}, {t__l: [{value: new}]}]

- name: tables filled by append can be merged into at any depth
  steps:
    - load: [{sku: 1, a: [{b: [{c: [1]}]}]}, {sku: 2, a: [{b: [{c: [2]}]}]}]
    - load: [{sku: 1, a: [{b: [{c: [3]}]}]}]
      options: {write_disposition: merge, primary_key: sku}
  rows:
    - {sku: 1, t__a: [{t__a__b: [{t__a__b__c: [{value: 3}]}]}]}
    - {sku: 2, t__a: [{t__a__b: [{t__a__b__c: [{value: 2}]}]}]}

- name: root_key true adds the root id to an append
  options: {root_key: true}
  load: [{a: [{b: [1]}]}]
  queries: {SELECT count(*) FROM t__a__b n JOIN t ON n._dlt_root_id = t._dlt_id: [[1]]}

- name: without a root key, a merge reaches the first level and refuses a deeper one
  options: {write_disposition: merge, primary_key: sku, root_key: false}
  steps:
    - load: [{sku: 1, a: [{k: 1}]}, {sku: 2, a: [{k: 2}]}]
    - load: [{sku: 1, a: [{k: 3}]}]
    - load: [{sku: 1, a: [{b: [1]}]}]
      refused: ["No `root_key` column (e.g. `_dlt_root_id`) in table", t__a__b]
  rows: [{sku: 1, t__a: [{k: 3}]}, {sku: 2, t__a: [{k: 2}]}]
  types: {t__a._dlt_root_id: null}
