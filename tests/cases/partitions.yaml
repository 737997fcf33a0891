# The replace-partitions strategy.

- name: a load replaces its days in every table, and no others
  options: &by_day
    columns: {day: {partition: true}}
    write_disposition: &replace {disposition: merge, strategy: replace-partitions}
  steps:
    - load:
        - {n: 1, day: 2026-10-01, a: [{b: [1]}]}
        - {n: 2, day: 2026-10-02, a: [{b: [2, 2]}], c: [2]}
        - {n: 3, day: 2026-10-02}
        - {n: 4, day: 2026-10-03, c: [4]}
    - load: [{n: 5, a: [{}], day: 2026-10-04}, {n: 6, day: 2026-10-02}]
      report:
        roots: [{write: replace-partitions, partitions_replaced: [2026-10-02, 2026-10-04]}]
        tables:
          t: {rows_deleted: 2, rows_inserted: 2}
          t__a: {rows_deleted: 1, rows_inserted: 1}
          t__a__b: {rows_deleted: 2, rows_inserted: 0}
          t__c: {rows_deleted: 1, rows_inserted: 0}
  rows:
    - {n: 1, day: 2026-10-01, t__a: [{day: 2026-10-01, t__a__b: [{value: 1, day: 2026-10-01}]}]}
    - {n: 4, day: 2026-10-03, t__c: [{value: 4, day: 2026-10-03}]}
    - {n: 5, day: 2026-10-04, t__a: [{day: 2026-10-04}]}
    - {n: 6, day: 2026-10-02}
  types: {t__a__b.day: date, t__a._dlt_root_id: null, t__a__b._dlt_root_id: null}

- name: a timestamp's day is its day in UTC
  options: {columns: {at: {partition: true}}, write_disposition: *replace}
  steps:
    - load:
        - {at: 1969-12-30T23:59:59.999999Z}
        - {at: 1969-12-31T00:00:00Z, l: [1]}
        - {at: 1969-12-31T23:59:59.999999Z, l: [2]}
        - {at: 1970-01-01T00:00:00Z}
    - load: [{at: 1970-01-01T03:00:00+05:00}]
  rows: [{at: 1969-12-30T23:59:59.999999Z}, {at: 1969-12-31T22:00:00Z}, {at: 1970-01-01T00:00:00Z}]

- name: hours
  options: {columns: {at: {partition: {granularity: hour}}}, write_disposition: *replace}
  steps:
    - load:
        - {at: 2026-10-01T07:59:59.999999Z}
        - {at: 2026-10-01T08:00:00Z, l: [1]}
        - {at: 2026-10-01T08:59:59Z}
        - {at: 2026-10-01T09:00:00Z, l: [2]}
        - {at: 2026-10-02T08:30:00Z}
    - load: [{at: 2026-10-01T13:45:00+05:30}]
  rows:
    - {at: 2026-10-01T07:59:59.999999Z}
    - {at: 2026-10-01T08:15:00Z}
    - {at: 2026-10-01T09:00:00Z, t__l: [{value: 2, at: 2026-10-01T09:00:00Z}]}
    - {at: 2026-10-02T08:30:00Z}

- name: months, with a gap between those replaced
  options: {columns: {day: {partition: {granularity: month}}}, write_disposition: *replace}
  steps:
    - load:
        - {day: 2023-02-10}
        - {day: 2023-12-31, l: [1]}
        - {day: 2024-01-01}
        - {day: 2024-01-31}
        - {day: 2024-02-29, l: [2]}
        - {day: 2024-03-01}
    - load: [{day: 2024-02-02}, {day: 2023-12-02}]
      report: {roots: [{partitions_replaced: [2023-12-01, 2024-02-01]}]}
  rows:
    [{day: 2023-02-10}, {day: 2023-12-02}, {day: 2024-01-01}, {day: 2024-01-31}, {day: 2024-02-02}, {day: 2024-03-01}]

- name: years of a zoneless timestamp
  options:
    columns: {at: {data_type: timestamp, timezone: false, partition: {granularity: year}}}
    write_disposition: *replace
  steps:
    - load: [{at: 2024-12-31T23:59:59}, {at: 2025-01-01T00:00:00, l: [1]}, {at: 2025-12-31T23:59:59}, {at: 2026-01-01T00:00:00}]
    - load: [{at: 2025-06-01T00:00:00}]
  rows: [{at: 2024-12-31T23:59:59}, {at: 2025-06-01T00:00:00}, {at: 2026-01-01T00:00:00}]

- name: integer ranges count from their start, and refuse what lies outside
  options:
    columns: {slot: {partition: {start: -25, end: 22, interval: 10}}}
    write_disposition: *replace
  steps:
    - load: [{slot: -25}, {slot: -16}, {slot: -15, l: [1]}, {slot: -6}, {slot: -5}, {slot: 21, l: [2]}]
    - load: [{slot: -10}, {slot: 15}]
      report: {roots: [{partitions_replaced: ["-15", "15"]}]}
    - load: [{slot: 0}, {slot: 22}]
      refused: [slot, "22"]
    - load: [{slot: -26}]
      refused: [slot, "-26"]
  rows: [{slot: -25}, {slot: -16}, {slot: -10}, {slot: -5}, {slot: 15}]

- name: NULL is a partition like any other
  options: *by_day
  steps:
    - load: [{n: 1, day: null, a: [{b: [1]}]}, {n: 2, day: 2026-10-01}, {n: 3, day: 2026-10-02}]
    - load: [{n: 4, day: 2026-10-01}]
      counts: {t: 3, t__a__b: 1}
    - load: [{n: 5, a: [{}]}]
      report: {roots: [{partitions_replaced: [null]}]}
  rows: [{n: 3, day: 2026-10-02}, {n: 4, day: 2026-10-01}, {n: 5, t__a: [{}]}]

- name: listed partitions are emptied, with or without rows in the load
  options: *by_day
  steps:
    - load: [{day: 2026-10-01, l: [1]}, {day: 2026-10-02, l: [2]}, {day: 2026-10-03}, {day: 2026-10-04}, {l: [3]}]
    - load: []
      counts: {t: 5, t__l: 3}
    - load: [{day: 2026-10-03, new: true}]
      options: {write_disposition: {<<: *replace, partitions: [2026-10-01]}}
      report: {roots: [{partitions_replaced: [2026-10-01, 2026-10-03]}]}
    - load: []
      options: {write_disposition: {<<: *replace, partitions: [2026-10-02, null]}}
  rows: [{day: 2026-10-03, new: true}, {day: 2026-10-04}]

- name: only_partitions refuses a straggler, and empties what it lists
  options: *by_day
  steps:
    - load: [{day: 2026-10-01, l: [1]}, {day: 2026-10-02}, {day: 2026-10-03, l: [3]}]
    - options: &only {write_disposition: {<<: *replace, only_partitions: [2026-10-02, 2026-10-03]}}
      load: [{day: 2026-10-02}, {day: 2026-10-01}]
      refused: [2026-10-01, only_partitions]
    - options: *only
      load: [{day: 2026-10-02}, {undated: true}]
      refused: [only_partitions]
    - options: *only
      load: [{day: 2026-10-02, new: true}]
  rows: [{day: 2026-10-01, t__l: [{value: 1, day: 2026-10-01}]}, {day: 2026-10-02, new: true}]

- name: a listed partition that is no date is bad configuration
  options: {<<: *by_day, write_disposition: {<<: *replace, partitions: [yesterday]}}
  load: [{day: 2026-10-01}]
  refused: [yesterday]
  status: 2

- name: a key that moved loses its old copy and that copy's nested rows
  options: {<<: *by_day, primary_key: sku}
  steps:
    - load:
        - {sku: 1, day: 2026-10-01, a: [{b: [{c: [1]}]}]}
        - {sku: 2, day: 2026-10-01, a: [{b: [{}]}]}
        - {sku: 3, day: null, a: [{b: [{c: [3]}]}]}
    - load: [{sku: 1, day: 2026-10-02}, {sku: 3, day: 2026-10-02}]
      report: {tables: {t: {rows_deleted: 2}, t__a__b__c: {rows_deleted: 2}}}
  rows:
    - {sku: 1, day: 2026-10-02}
    - {sku: 2, day: 2026-10-01, t__a: [{day: 2026-10-01, t__a__b: [{day: 2026-10-01}]}]}
    - {sku: 3, day: 2026-10-02}

- name: moved_keys keep looks nothing up
  options: {<<: *by_day, primary_key: sku, write_disposition: {<<: *replace, moved_keys: keep}}
  steps:
    - load: [{sku: 1, day: 2026-10-01, l: [1]}]
    - load: [{sku: 1, day: 2026-10-02}]
  rows: [{sku: 1, day: 2026-10-01, t__l: [{value: 1, day: 2026-10-01}]}, {sku: 1, day: 2026-10-02}]

- name: a duplicate that loses does not replace its day
  options: {<<: *by_day, primary_key: sku}
  steps:
    - load: [{sku: 1, day: 2026-10-01}]
    - load: [{sku: 2, day: 2026-10-01, a: [{b: [lost]}]}, {sku: 2, day: 2026-10-02}]
      report: {roots: [{partitions_replaced: [2026-10-02]}]}
  rows: [{sku: 1, day: 2026-10-01}, {sku: 2, day: 2026-10-02}]

- name: nested rows appended without the partition column are deleted through their parents
  steps:
    - load: [{day: 2026-10-01, a: [{b: [1]}]}, {day: 2026-10-02, a: [{b: [2]}]}, {a: [{b: [3]}]}]
      options: {columns: {day: {partition: true}}}
    - load: [{day: 2026-10-01, a: [{b: [4]}]}]
      options: *by_day
      queries: {SELECT value FROM t__a__b: [[2], [3], [4]]}
    # The old nested rows of 2 October have a NULL day, yet are not in the NULL partition.
    - load: [{day: null}]
      options: *by_day
      queries: {SELECT value FROM t__a__b: [[2], [4]]}
    - load: [{day: 2026-10-02}]
      options: *by_day
  queries: {SELECT value FROM t__a__b: [[4]]}

- name: once copied down, the column is filled by every later load
  steps:
    - load: [{day: 2026-10-01, a: [1]}]
      options: *by_day
    - load: [{day: 2026-10-02, a: [2], b: [3]}]
  rows:
    - {day: 2026-10-01, t__a: [{value: 1, day: 2026-10-01}]}
    - {day: 2026-10-02, t__a: [{value: 2, day: 2026-10-02}], t__b: [{value: 3, day: 2026-10-02}]}

- name: the partition column may be flattened, and spelt as in the source
  options: {columns: {meta__eventDay: {partition: true}}, write_disposition: *replace}
  steps:
    - load: [{meta: {eventDay: 2026-10-01}, l: [1]}, {meta: {eventDay: 2026-10-02}, l: [2]}]
    - load: [{l: [3], meta: {eventDay: 2026-10-02}}]
  queries: {"SELECT meta__event_day, value FROM t__l": [[2026-10-01, 1], [2026-10-02, 3]]}

- name: hints that contradict the stored partitioning are refused
  options: *by_day
  steps:
    - load: [{day: 2026-10-01, shipped: 2026-10-05}, {day: 2026-10-02}]
    - load: [{day: 2026-10-01}]
      options: {columns: {day: {partition: {granularity: month}}}}
      refused: [partition, month]
    - load: [{day: 2026-10-01, shipped: 2026-10-05}]
      options: {columns: {shipped: {partition: true}}}
      refused: [partition, shipped]

- name: a partition value never goes to a variant
  options: *by_day
  steps:
    - load: [{day: 2026-10-01}]
    - load: [{day: 2026-10-01}, {day: tomorrow}]
      refused: [day, tomorrow, line 2]

- name: the strategy needs a partition column
  options: {write_disposition: *replace}
  load: [{day: 2026-10-01}]
  refused: [partition]
  status: 2

- name: a user's table named like a nested one keeps its days
  options: *by_day
  foreign: [t__l_copy]
  steps:
    - load: [{day: 2026-10-01, l: [1]}]
    - sql: CREATE TABLE t__l_copy AS SELECT * FROM t__l
    - load: [{day: 2026-10-01, l: [2]}]
  queries: {SELECT value FROM t__l_copy: [[1]], SELECT value FROM t__l: [[2]]}
