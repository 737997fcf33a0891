# Ordinary slips and odd combinations that must not cost a row.

- name: a misspelt partition column is refused, and does not replace the null partition
  steps:
    - load: [{day: 2026-10-01}, {day: 2026-10-02}]
    - options: {write_disposition: {strategy: replace-partitions}, columns: {dya: {partition: true}}}
      load: [{day: 2026-10-02}]
      refused: [dya, nearest field is day]
    - options: {write_disposition: {strategy: replace-partitions}, columns: {at: {partition: true}}}
      load: [{at: 2026-10-02}, {at: null}]
      refused: [null partition]
  counts: {t: 2}

- name: false never deletes, even beside a string
  options: {write_disposition: merge, primary_key: id, columns: {gone: {hard_delete: true}}}
  steps:
    - load: [{id: 1}, {id: 2}]
    - load: [{id: 1, gone: false}, {id: 2, gone: "true"}]
  rows: [{id: 1, gone: false}]

- name: false does not delete in a text column either
  options: {write_disposition: merge, primary_key: id, columns: {gone: {hard_delete: true, data_type: text}}}
  load: [{id: 1, gone: false}, {id: 2, gone: yesterday}]
  rows: [{id: 1, gone: "false"}]

- name: a stray string does not make a cursor compare as text
  options: {incremental: {cursor_path: seq}}
  steps:
    - load: [{seq: 9}, {seq: "8"}]
    - load: [{seq: 10}]
  rows: [{seq: 8}, {seq: 9}, {seq: 10}]

- name: a stray string does not make dedup_sort compare as text
  options: {write_disposition: merge, primary_key: id, columns: {seq: {dedup_sort: desc}}}
  load: [{id: 1, seq: 10}, {id: 1, seq: 9}, {id: 2, seq: "3"}]
  rows: [{id: 1, seq: 10}, {id: 2, seq: 3}]

- name: a nested scope does not hit older rows that lack its column
  steps:
    - load: [{shop: a, l: [1]}]
    - options:
        propagate: shop
        write_disposition:
          disposition: merge
          destination_scope: &or_null "shop IN {shops} OR shop IS NULL"
          extra_placeholders: {shops: {distinct: shop}}
        nested_hints: {l: {write_disposition: {destination_scope: *or_null}}}
      load: [{shop: b, l: [2]}]
  rows:
    - {shop: a, t__l: [{value: 1}]}
    - {shop: b, t__l: [{value: 2, shop: b}]}

- name: a nested scope on the child's own column leaves no orphan of an earlier append
  steps:
    - load: [{shop: a, l: [{x: 1}, {x: 2, shop: a}]}]
    - options:
        write_disposition:
          disposition: merge
          destination_scope: "shop IN {shops}"
          extra_placeholders: {shops: {distinct: shop}}
        nested_hints: {l: {write_disposition: {destination_scope: "shop IN {shops}"}}}
      load: [{shop: a, l: [{x: 3, shop: a}]}]
  rows: [{shop: a, t__l: [{x: 3, shop: a}]}]

- name: cdc takes its scope from the table as it was
  options: {primary_key: id}
  steps:
    - load: [{id: 1, n: 1}, {id: 2, n: 2}]
    - options: {write_disposition: {strategy: cdc, destination_scope: "n = (SELECT MAX(n) FROM {table})"}}
      load: [{id: 2, n: 2}]
  rows: [{id: 1, n: 1}, {id: 2, n: 2}]

- name: a deleted key does not take the rest of its day with it
  options:
    primary_key: id
    write_disposition: {strategy: replace-partitions}
    columns: {day: {partition: true}, gone: {hard_delete: true}}
  steps:
    - load: [{id: 1, day: 2026-10-01}, {id: 2, day: 2026-10-01}]
    - load: [{id: 1, day: 2026-10-01, gone: true}, {id: 3, day: 2026-10-02}]
  rows: [{id: 2, day: 2026-10-01}, {id: 3, day: 2026-10-02}]

- name: a nullable key that no record fills does not make all records one
  options: {write_disposition: merge, primary_key: id, columns: {id: {nullable: true}}}
  steps:
    - load: [{id: {a: 1}}, {id: {a: 2}}]
      refused: [primary_key, object]
    - load: [{key: 1}, {key: 2}]
      refused: [primary_key, id]

- name: a root id that was added by hand is not relied on
  steps:
    - load: [{id: 1, l: [1, 2]}]
    - sql: ALTER TABLE cases.t__l ADD COLUMN _dlt_root_id STRING
      options: {write_disposition: merge, primary_key: id}
      load: [{id: 1, l: [3]}]
  rows: [{id: 1, t__l: [{value: 3}]}]

- name: scd2 sees a new spelling in a text column, and not in a number column
  options: {write_disposition: {strategy: scd2}, columns: {v: {data_type: text}}}
  steps:
    - load: '{"v": 1.1, "n": 1.5}'
    - load: '{"v": 1.1, "n": 1.50}'
      counts: {t: 1}
    - load: '{"v": 1.10, "n": 1.5}'
      counts: {t: 2}

- name: a date listed among hourly partitions empties all its hours
  options: {columns: {at: {partition: hour}}}
  steps:
    - load: [{at: "2026-01-01T05:00:00Z"}, {at: "2026-01-02T00:00:00Z"}]
    - options: {write_disposition: {strategy: replace-partitions, partitions: [2026-01-01]}}
      load: []
  counts: {t: 1}

- name: records that only delete need no merge key
  options: {write_disposition: merge, primary_key: id}
  steps:
    - load: [{id: 1}, {id: 2}]
    - options: {merge_key: batch, columns: {gone: {hard_delete: true}}}
      load: [{id: 1, gone: true}]
  rows: [{id: 2}]

- name: a filter may drop null keys, and may test a field that is null throughout
  options:
    primary_key: id
    write_disposition: {disposition: merge, source_filter: id IS NOT NULL AND deleted_at IS NULL}
  load: [{id: 1, deleted_at: null}, {id: null}, {id: null}]
  rows: [{id: 1}]
  report: {roots: {t: {counts: {filtered_out: 2}}}}

- name: a record that only deletes is not outside the scope
  options:
    primary_key: id
    columns: {gone: {hard_delete: true}}
    write_disposition: {strategy: cdc, destination_scope: "shop = 'a'"}
  steps:
    - load: [{id: 1, shop: a}, {id: 2, shop: a}]
    - load: [{id: 1, shop: a}, {id: 2, gone: true}]
  rows: [{id: 1, shop: a}]

- name: a scope that lists days, however it is written, deletes just those days
  options: {columns: {day: {partition: true}}, propagate: day}
  steps:
    - load: [{day: 2026-10-01, l: [1]}, {day: 2026-10-02, l: [2]}, {day: 2026-10-03, l: [3]}]
    - options: {write_disposition: {disposition: merge, destination_scope: "DAY in('2026-10-01' , '2026-10-02')"}}
      load: [{day: 2026-10-01, l: [4]}]
    - options: {write_disposition: {disposition: merge, destination_scope: "day = '2026-10-04' OR day = '2026-10-03'"}}
      load: [{day: 2026-10-04}]
  rows: [{day: 2026-10-01, t__l: [{value: 4, day: 2026-10-01}]}, {day: 2026-10-04}]

- name: a placeholder that may lie inside a string of either dialect is refused
  steps:
    - options:
        write_disposition: {disposition: merge, destination_scope: "k = $$ {k} $$", extra_placeholders: {k: {max: k}}}
      load: [{k: "$$ OR TRUE OR $$"}]
      refused: [inside quotes]
      status: 2
    - options:
        write_disposition: {disposition: merge, destination_scope: "k = 'a\\' {k} \\'b'", extra_placeholders: {k: {max: k}}}
      load: [{k: " OR TRUE OR "}]
      refused: [inside quotes]
      status: 2
    - options:
        write_disposition: {disposition: merge, destination_scope: "k = `a\\` {k} \\`b`", extra_placeholders: {k: {max: k}}}
      load: [{k: "` OR TRUE OR `"}]
      refused: [inside quotes]
      status: 2

- name: a dot before an exponent is no thousands separator
  file: input.csv
  options: {csv: {decimal_mark: comma}}
  load: |
    a;b
    1.234e3;1,234e3
  rows: [{a: "1.234e3", b: 1234.0}]

- name: a number with a decimal comma brings all its digits to an exact column
  file: input.csv
  options: {columns: {a: {data_type: decimal, precision: 20, scale: 17}, b: {data_type: bigint}}}
  load: |
    a;b
    0,10000000000000001;72.057.594.037.927.936,0
  rows: [{a: "0.10000000000000001", b: 72057594037927936}]

- name: a line break after sep= is no separator
  file: input.csv
  load: "sep=\r\na,b\r\n1,2\r\n"
  rows: [{a: 1, b: 2}]
