# delete-insert with a destination_scope, its placeholders, and scopes on nested tables.

- name: a scope replaces what it covers, through the root key
  options:
    write_disposition: &by_region
      <<: &merge {disposition: merge, strategy: delete-insert}
      destination_scope: region IN {regions}
      extra_placeholders: {regions: {distinct: region}}
  steps:
    - load: [{region: eu, a: [{b: [1, 2]}]}, {region: eu}, {region: us, a: [{b: [3]}]}]
    - load: [{region: eu, n: 1}, {region: asia}, {region: eu, n: 2}]
      report:
        roots: [{placeholders: {regions: [asia, eu]}}]
        tables: {t: {rows_deleted: 2, rows_inserted: 3}, t__a__b: {rows_deleted: 2}}
    - load: []
  rows:
    - {region: eu, n: 1}
    - {region: eu, n: 2}
    - {region: asia}
    - {region: us, t__a: [{t__a__b: [{value: 3}]}]}
  types: {t__a__b._dlt_root_id: text}

- name: min and max make a window
  options:
    write_disposition:
      <<: *merge
      destination_scope: seen BETWEEN {first} AND {last}
      extra_placeholders: {first: {min: seen}, last: {max: seen}}
  steps:
    - load: [{seen: 2026-10-01T07:59:59.999999Z}, {seen: 2026-10-01T08:00:00Z}, {seen: 2026-10-01T09:00:00Z}, {seen: 2026-10-01T10:00:00.000002Z}]
    - load: [{seen: 2026-10-01T12:00:00.000001+02:00}, {seen: 2026-10-01T08:00:00, new: true}]
  rows:
    - {seen: 2026-10-01T07:59:59.999999Z}
    - {seen: 2026-10-01T08:00:00Z, new: true}
    - {seen: 2026-10-01T10:00:00.000001Z}
    - {seen: 2026-10-01T10:00:00.000002Z}

- name: constants of each kind become literals
  steps:
    - load:
        - {s: "it's", n: 0, d: 0.5, b: true}
        - {s: other, n: 0, d: 0.5, b: true}
        - {s: "it's", n: 9, d: 0.5, b: true}
        - {s: "it's", n: 1, d: 0.5, b: false}
    - load: [{s: "it's", n: 1, d: 0.5, b: true}]
      options:
        write_disposition:
          <<: *merge
          # A negative number after a minus must not start a comment.
          destination_scope: s = {s} AND n IN {ns} AND n < 1-{minus} AND d = {d} AND b = {b}
          extra_placeholders: {s: "it's", ns: [0, 1], minus: -5, d: 0.5, b: true}
  queries:
    SELECT s, n, b FROM t: [["it's", 1, true], [other, 0, true], ["it's", 9, true], ["it's", 1, false]]

- name: awkward values from the data match only themselves
  options: {write_disposition: *by_region}
  steps:
    - load: [{region: kept, l: [1]}, {region: "a"}]
    - load: &awkward
        - {region: "x') OR TRUE --"}
        - {region: "\\'"}
        - {region: "{regions} {{ }"}
        - {region: "two\nlines; $1 ? %"}
        - {region: "a\0b"}
        - {region: 東京}
        - {region: ""}
    - load: *awkward
      report: {tables: {t: {rows_deleted: 7, rows_inserted: 7}}}
  counts: {t: 9, t__l: 1}

- name: an OR or a trailing comment stays inside its scope
  options:
    write_disposition: {<<: *merge, destination_scope: "n = 1 OR n = 2 -- the first two"}
  steps:
    - load: [{n: 1, a: [{b: [1]}]}, {n: 2, a: [{b: [2]}]}, {n: 3, a: [{b: [3]}]}]
      options: {write_disposition: append}
    - load: [{n: 2}]
  rows: [{n: 2}, {n: 3, t__a: [{t__a__b: [{value: 3}]}]}]

- name: doubled braces are literal, and a placeholder inside quotes is refused
  steps:
    - options: &braces {write_disposition: {<<: *merge, destination_scope: "tag = '{{x}}'"}}
      load: [{tag: "{x}", n: 1}]
    - options: *braces
      load: [{tag: "{x}", n: 2}]
    - options:
        write_disposition: {<<: *merge, destination_scope: "tag = '{mine}'", extra_placeholders: {mine: a}}
      load: [{tag: a}]
      refused: [mine, quote]
      status: 2
  rows: [{tag: "{x}", n: 2}]

- name: the table and its staging table are placeholders
  options:
    write_disposition:
      <<: *merge
      destination_scope: "{table}.sku IN (SELECT sku FROM {staging_table})"
  steps:
    - load: [{sku: 1, l: [1]}, {sku: 2, l: [2]}]
    - load: [{sku: 2, l: [3]}]
  rows: [{sku: 1, t__l: [{value: 1}]}, {sku: 2, t__l: [{value: 3}]}]

- name: built-in placeholders describe the load
  steps:
    - load: [{source: t, day: 2001-01-01}, {source: t, day: 2999-01-01}, {source: u, day: 2001-01-01}]
    - load: [{source: t, day: 2002-02-02}]
      options:
        write_disposition:
          <<: *merge
          destination_scope: >-
            source = {table_name} AND day < {curr_date} AND length({load_id}) > 0
            AND CAST({curr_date} AS DATE) = make_date({YYYY}, {MM}, {DD})
            AND CAST({curr_date} AS DATE) = CAST('{YYYY}-{MM}-{DD}' AS DATE)
            AND {load_package_timestamp} > 1700000000
            AND {load_package_timestamp_ms} > 1700000000000
  rows: [{source: t, day: 2002-02-02}, {source: t, day: 2999-01-01}, {source: u, day: 2001-01-01}]

- name: a placeholder that is unknown, or shadows a table's name, is bad configuration
  steps:
    - options: {write_disposition: {<<: *by_region, destination_scope: "region IN {regoins}"}}
      load: [{region: eu}]
      refused: [regoins]
      status: 2
    - options:
        write_disposition: {<<: *merge, destination_scope: "region = {table}", extra_placeholders: {table: eu}}
      load: [{region: eu}]
      refused: ["{table}"]
      status: 2

- name: a row outside its scope is refused, unless the options let it in
  options:
    write_disposition: &eu_only {<<: *merge, destination_scope: "region = 'eu'"}
  steps:
    - load: [{region: eu, n: 1}]
    - load: [{region: eu, n: 2}, {region: us}]
      refused: [scope, out_of_scope]
    # The scope is NULL for this row, so a rerun would not delete it either.
    - load: [{region: eu, n: 2}, {region: null}]
      refused: [scope]
    - load: [{region: eu, n: 3}, {region: us}]
      options: {write_disposition: {<<: *eu_only, out_of_scope: insert}}
    - load: [{region: us}]
      options: {compat: dlt}
      warns: [scope]
  rows: [{region: us}, {region: us}]

- name: with a scope, a key removes duplicates but deletes nothing
  options: {primary_key: sku, write_disposition: *by_region}
  steps:
    - load: [{sku: 1, region: eu}, {sku: 2, region: asia}]
    # The loser's region is not among the placeholder's values.
    - load: [{sku: 1, region: asia, l: [1]}, {sku: 1, region: us, l: [2]}]
  rows: [{sku: 1, region: eu}, {sku: 2, region: asia}, {sku: 1, region: us, t__l: [{value: 2}]}]

- name: scopes on nested tables need no root key at any depth
  options: &nested
    propagate: [region]
    root_key: false
    write_disposition: *by_region
    nested_hints:
      a: &scoped {write_disposition: {<<: *merge, destination_scope: "region IN {regions}"}}
      a.b: *scoped
      a.b.c: *scoped
  steps:
    - load: [{region: eu, a: [{b: [{c: [1, 2]}]}]}, {region: us, a: [{b: [{c: [3]}]}]}]
    - load: [{region: eu, a: [{}]}]
      report: {tables: {t__a__b: {rows_deleted: 1}, t__a__b__c: {rows_deleted: 2}}}
  rows:
    - {region: eu, t__a: [{region: eu}]}
    - region: us
      t__a: [{region: us, t__a__b: [{region: us, t__a__b__c: [{region: us, value: 3}]}]}]
  types: {t__a._dlt_root_id: null, t__a__b__c._dlt_root_id: null}

- name: without a root key or a scope, only a first-level table can be deleted from
  options: *nested
  steps:
    - load: [{region: eu, tags: [1]}, {region: us, tags: [2]}]
    - load: [{region: eu, tags: [3]}]
    - load: [{region: eu, a: [{unscoped: [1]}]}]
      refused: ["No `root_key` column (e.g. `_dlt_root_id`) in table", t__a__unscoped]
  queries: {SELECT value FROM t__tags: [[2], [3]]}

- name: the nested rows of a duplicate that loses are dropped, without a root key too
  options: {<<: *nested, primary_key: sku}
  load:
    - {sku: 1, region: eu, a: [{b: [{c: [lost]}]}]}
    - {sku: 1, region: eu, a: [{b: [{c: [won]}]}]}
  counts: {t: 1, t__a: 1, t__a__b: 1}
  queries: {SELECT value FROM t__a__b__c: [[won]]}

- name: tables with and without a scope of their own mix under a root key
  options: {<<: *nested, root_key: true, nested_hints: {a: *scoped}}
  steps:
    - load: [{region: eu, a: [{b: [1]}]}, {region: us, a: [{b: [2]}]}]
    - load: [{region: eu, a: [{b: [3]}]}]
  queries: {SELECT value FROM t__a__b WHERE _dlt_root_id IS NOT NULL: [[2], [3]]}

- name: a nested table is deleted by its own scope, not through its parents
  options: *nested
  steps:
    - load: [{region: eu, a: [{n: 1}]}]
    # An orphan can only be reached by the nested table's own scope.
    - sql: DELETE FROM t WHERE TRUE
    - load: [{region: eu, a: [{n: 2}]}]
  rows: [{region: eu, t__a: [{region: eu, n: 2}]}]
