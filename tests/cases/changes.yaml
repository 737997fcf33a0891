# Change feeds. A key's first and last op decide; with `upsert: true` only its last does.

- name: every pair of first and last op, on stored keys
  options: &feed
    write_disposition: {disposition: merge, strategy: changes, op_column: op}
    primary_key: id
  steps:
    - load: &nine_stored
        [{id: ii, op: i, v: 0}, {id: iu, op: i, v: 0}, {id: id, op: i, v: 0},
         {id: ui, op: i, v: 0}, {id: uu, op: i, v: 0}, {id: ud, op: i, v: 0},
         {id: di, op: i, v: 0}, {id: du, op: i, v: 0}, {id: dd, op: i, v: 0}]
    - load: &nine_pairs
        [{id: ii, op: i, v: 1}, {id: iu, op: i, v: 1}, {id: id, op: i, v: 1},
         {id: ui, op: u, v: 1}, {id: uu, op: u, v: 1}, {id: ud, op: u, v: 1},
         {id: di, op: d}, {id: du, op: d}, {id: dd, op: d},
         {id: ii, op: i, v: 2}, {id: iu, op: u, v: 2}, {id: id, op: d},
         {id: ui, op: i, v: 2}, {id: uu, op: U, v: 2}, {id: ud, op: D},
         {id: di, op: I, v: 2}, {id: du, op: u, v: 2}, {id: dd, op: d}]
  rows:
    [{id: ii, v: 0}, {id: iu, v: 0}, {id: id, v: 0},
     {id: ui, v: 2}, {id: uu, v: 2}, {id: di, v: 2}, {id: du, v: 2}]

- name: every pair of first and last op, on a missing table
  options: *feed
  steps:
    - load: *nine_pairs
  rows: [{id: ii, v: 2}, {id: iu, v: 2}]
  types: {t.op: null}

- name: every pair of first and last op, as upserts
  options: &upserts
    write_disposition: {disposition: merge, strategy: changes, op_column: op, upsert: true}
    primary_key: id
  steps:
    - load: *nine_stored
    - load: *nine_pairs
  rows: &last_decides
    [{id: ii, v: 2}, {id: iu, v: 2}, {id: ui, v: 2}, {id: uu, v: 2}, {id: di, v: 2}, {id: du, v: 2}]

- name: every pair of first and last op, after a marker
  options: *feed
  steps:
    - load:
        [{op: l},
         {id: iu, op: i, v: 1}, {id: id, op: i, v: 1}, {id: ui, op: u, v: 1}, {id: uu, op: u, v: 1},
         {id: ud, op: u, v: 1}, {id: di, op: d}, {id: du, op: d}, {id: ii, op: i, v: 1},
         {id: ii, op: i, v: 2}, {id: iu, op: u, v: 2}, {id: id, op: d}, {id: ui, op: i, v: 2},
         {id: uu, op: u, v: 2}, {id: ud, op: d}, {id: di, op: i, v: 2}, {id: du, op: u, v: 2}]
  rows: *last_decides

- name: an update replaces three nested levels, and a delete removes them
  options: *feed
  steps:
    - load: &deep
        - {id: 1, op: i, a: [{b: [{c: [1, 2]}]}], tags: [x]}
        - {id: 2, op: i, a: [{b: [{c: [3]}]}]}
        - {id: 3, op: i, a: [{b: [{c: [4]}]}]}
    - load:
        - {id: 1, op: u, a: [{b: [{c: [8]}]}]}
        - {id: 1, op: u, a: [{b: [{c: [9]}]}]}
        - {id: 2, op: d, a: [{b: [{c: [3]}]}]}
  rows:
    - {id: 1, t__a: [{t__a__b: [{t__a__b__c: [{value: 9}]}]}]}
    - {id: 3, t__a: [{t__a__b: [{t__a__b__c: [{value: 4}]}]}]}

- name: rows that change nothing leave no nested rows and remove none
  options: *feed
  steps:
    - load: [{id: 1, op: i, a: [{b: [{c: [1]}]}]}]
    - load:
        - {id: 1, op: i, a: [{b: [{c: [7]}]}]}
        - {id: 2, op: u, a: [{b: [{c: [8]}]}]}
        - {id: 3, op: d, a: [{b: [{c: [9]}]}]}
      report: {roots: {t: {write: changes, counts: {records_read: 3, changed_nothing: 3}}}}
  rows: [{id: 1, t__a: [{t__a__b: [{t__a__b__c: [{value: 1}]}]}]}]

- name: a marker in last place empties every table
  options: *feed
  steps:
    - load: *deep
    - load: [{id: 4, op: i, a: [{b: [{c: [5]}]}]}, {op: T}]
  rows: []

- name: a marker alone empties the table, though the load has no key column
  options: *feed
  steps:
    - load: *deep
    - load: [{op: t}]
  rows: []

- name: only the last marker counts, and it carries no data
  options: *upserts
  steps:
    - load: [{id: 1, op: c, v: 1}]
    - load: [{op: t}, {id: 2, op: c}, {id: 3, op: l, l: [3]}, {id: 1, op: r}]
  rows: [{id: 1}]

- name: the last row wins whole, and its null overwrites
  options: *feed
  steps:
    - load: [{id: 1, op: i, v: 1, w: 1, kept: 1}]
    - load: [{id: 1, op: u, v: 2, w: 2}, {id: 1, op: u, v: 3, w: null}]
  rows: [{id: 1, v: 3, kept: 1}]

- name: an upsert leaves columns that the load lacks
  options: *upserts
  steps:
    - load: [{id: 1, op: r, v: 1, kept: 1}]
    - load: [{id: 1, op: c, v: 2}, {id: 2, op: u, v: 2}]
  rows: [{id: 1, v: 2, kept: 1}, {id: 2, v: 2}]

- name: an update leaves no stale value beside a variant
  options: *feed
  steps:
    - load: [{id: 1, op: i, qty: 1}, {id: 2, op: i, qty: 2}]
    - load: [{id: 1, op: u, qty: many}, {id: 2, op: u, qty: few}]
    - load: [{id: 2, op: u, qty: 3}]
  rows: [{id: 1, qty__v_text: many}, {id: 2, qty: 3}]

- name: a feed updates tables that append filled
  steps:
    - load: [{id: 1, v: 1, a: [{b: [{c: [1]}]}]}, {id: 2, a: [{b: [{c: [2]}]}]}]
    - {load: [{id: 1, op: u, a: [{b: [{c: [9]}]}]}, {id: 2, op: d}], options: *feed}
  rows: [{id: 1, v: 1, t__a: [{t__a__b: [{t__a__b__c: [{value: 9}]}]}]}]

- name: an op that is unknown, padded, null or missing is refused with its place
  options: *feed
  steps:
    - {load: [{id: 1, op: i}, {id: 2, op: c}], refused: [op, line 2]}
    - {load: [{id: 1, op: "i "}], refused: [op, line 1]}
    - {load: [{id: 1, op: i}, {id: 2, op: null}], refused: [op, line 2]}
    - {load: [{id: 1}], refused: [op]}
    - {load: [{id: 1, op: zap}, {op: t}], refused: [zap]}
  rows: []

- name: only a marker may lack the key
  options: *feed
  steps:
    - {load: [{op: t}, {id: 1, op: i}, {op: d}], refused: [id, line 3]}
  rows: []

- name: the op column takes the source's spelling, and is no schema change under strict
  options:
    write_disposition: {disposition: merge, strategy: changes, op_column: changeType}
    primary_key: [shop, id]
    schema_evolution: strict
  steps:
    - load: [{shop: a, id: 1, changeType: i}, {shop: b, id: 1, changeType: i}]
    - load: [{shop: a, id: 1, changeType: d}]
  rows: [{shop: b, id: 1}]
  types: {t.change_type: null}

- name: a watermark stamps inserted and updated rows only
  options: {<<: *feed, watermark_column: wm}
  steps:
    - {load: [{id: 1, op: i}, {id: 2, op: i}], trx_id: a}
    - {load: [{id: 1, op: u}, {id: 2, op: i}, {id: 3, op: i}], trx_id: b}
  rows: [{id: 1, wm: b}, {id: 2, wm: a}, {id: 3, wm: b}]

- name: options that cannot work are refused
  steps:
    - load: &one [{id: 1, op: i}]
      options: {write_disposition: {disposition: merge, strategy: changes}, primary_key: id}
      refused: [op_column]
      status: 2
    - load: *one
      options: {write_disposition: {disposition: merge, strategy: changes, op_column: op}}
      refused: [primary_key]
      status: 2
    - {load: *one, options: {<<: *feed, primary_key: [id, op]}, refused: [op_column], status: 2}
    - {load: *one, options: {<<: *feed, watermark_column: op}, refused: [watermark_column], status: 2}
    - {load: *one, options: {<<: *feed, columns: {gone: {hard_delete: true}}}, refused: [hard_delete], status: 2}
  rows: []

- name: a refresh plays a feed with missing_fields against an empty table
  options: &folded
    primary_key: id
    write_disposition: {disposition: merge, strategy: changes, op_column: op, missing_fields: keep}
  steps:
    - load: [{id: 1, op: i, v: old}, {id: 2, op: i, v: old}, {id: 3, op: i, v: old}]
    - load: [{id: 1, op: i, v: new, tags: [a]}, {id: 1, op: u, w: more}, {id: 2, op: u, v: new}]
      flags: [--refresh]
  rows: [{id: 1, v: new, w: more, t__tags: [{value: a}]}]

- name: with missing_fields, dedup_sort orders strings of digits as numbers
  options: {<<: *folded, columns: {seq: {dedup_sort: desc}}}
  load: [{id: 1, op: u, seq: "10", v: last}, {id: 1, op: i, seq: "8", v: first}, {id: 1, op: u, seq: "009", v: second}]
  rows: [{id: 1, seq: "10", v: last}]

- name: with missing_fields, an ascending dedup_sort plays the lowest number last
  options: {<<: *folded, columns: {seq: {dedup_sort: asc}}}
  load: [{id: 1, op: u, seq: "0", v: last}, {id: 1, op: u, seq: "10", v: second}, {id: 1, op: i, v: first}, {id: 2, op: u, seq: "9"}, {id: 2, op: i, seq: "10"}]
  rows: [{id: 1, seq: "0", v: last}, {id: 2, seq: "9"}]

- name: with missing_fields, dedup_sort orders other strings as text
  options: {<<: *folded, columns: {seq: {dedup_sort: desc}}}
  load: [{id: 1, op: u, seq: b}, {id: 1, op: i, seq: "10"}, {id: 1, op: u, seq: aa}]
  rows: [{id: 1, seq: b}]
