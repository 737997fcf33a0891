# Incremental cursors: records at or past the stored cursor load, each once.

- name: records behind the cursor are dropped with their nested rows, in any order
  options: &by_seq {incremental: {cursor_path: seq}}
  steps:
    - load: [{seq: 9}, {seq: 2}]
    - load:
        - {seq: 100}
        - {seq: 8, a: [{b: [{c: [8]}]}]}
        - {seq: 10, a: [{b: [{c: [10]}]}]}
      report: {roots: {t: {cursor: "100", counts: {records_read: 3, behind_cursor: 1}}}}
    - load: [{seq: 99}]
  rows: [{seq: 2}, {seq: 9}, {seq: 100}, {seq: 10, t__a: [{t__a__b: [{t__a__b__c: [{value: 10}]}]}]}]

- name: initial_value is inclusive, and the stored cursor takes over from it
  options: {incremental: {cursor_path: seq, initial_value: 5}}
  steps:
    - load: [{seq: 4}, {seq: 5}, {seq: 7}]
    - load: [{seq: 5}, {seq: 6}, {seq: 8}]
  rows: [{seq: 5}, {seq: 7}, {seq: 8}]

- name: without a key, ties are told apart by content, nested rows included
  options: *by_seq
  steps:
    - load: [{seq: 1, v: a, l: [1]}]
    - load: [{l: [1], v: a, seq: 1}, {seq: 1, v: a, l: [2]}]
    - load: [{seq: 1, v: a, l: [1]}, {seq: 1, v: a, l: [2]}, {seq: 1, v: b}]
  rows: [{seq: 1, v: a, t__l: [{value: 1}]}, {seq: 1, v: a, t__l: [{value: 2}]}, {seq: 1, v: b}]

- name: with a key, a tie is known by it, and the key loads again further on
  options: {<<: *by_seq, primary_key: id}
  steps:
    - load: [{id: 1, seq: 1, v: a}]
    - load: [{id: 1, seq: 1, v: b}, {id: 2, seq: 2}]
    - load: [{id: 1, seq: 2, v: c}, {id: 2, seq: 2}]
  rows: [{id: 1, seq: 1, v: a}, {id: 2, seq: 2}, {id: 1, seq: 2, v: c}]

- name: a load with nothing new forgets neither the cursor nor its ties
  options: *by_seq
  steps:
    - load: [{seq: 5}]
    - load: []
    - load: [{seq: 1}]
    - load: [{seq: 3}, {seq: 5}]
  rows: [{seq: 5}]

- name: timestamps compare as instants, under a nested path in the source's spelling
  options: {incremental: {cursor_path: meta.updatedAt, initial_value: "2026-01-01T00:00:00Z"}}
  steps:
    - load:
        - {id: 1, meta: {updatedAt: "2026-01-01T00:30:00+01:00"}}
        - {id: 2, meta: {updatedAt: "2026-01-01T12:00:00Z"}}
    - load:
        - {id: 3, meta: {updatedAt: "2026-01-01T13:00:00+02:00"}}
        - {id: 4, meta: {updatedAt: "2026-01-01T08:00:00-05:00"}}
  rows:
    - {id: 2, meta__updated_at: "2026-01-01T12:00:00Z"}
    - {id: 4, meta__updated_at: "2026-01-01T13:00:00Z"}

- name: a cursor keeps every digit
  options: *by_seq
  steps:
    - load: [{seq: 9007199254740993}]
    - load: [{seq: 9007199254740992}, {seq: 9007199254740994}]
  rows: [{seq: 9007199254740993}, {seq: 9007199254740994}]

- name: a text cursor may hold a quote
  options: *by_seq
  steps:
    - load: [{seq: "m'n"}]
    - load: [{seq: a}, {seq: "m'n"}, {seq: z}]
  rows: [{seq: "m'n"}, {seq: z}]

- name: a null, missing or misfit cursor value is refused, and the cursor stays
  options: *by_seq
  steps:
    - load: [{seq: 1}]
    - {load: [{seq: 9}, {seq: null, v: 1}], refused: [seq, line 2]}
    - {load: [{v: 1}], refused: [seq]}
    - {load: [{seq: 9}, {seq: late}], refused: [seq, late]}
    - load: [{seq: 2}]
  rows: [{seq: 1}, {seq: 2}]

- name: a skipped load does not move the cursor
  options: *by_seq
  steps:
    - {load: [{seq: 1}], trx_id: a}
    - {load: [{seq: 9}], trx_id: a}
    - {load: [{seq: 2}], trx_id: b}
  rows: [{seq: 1}, {seq: 2}]

- name: an old version behind the cursor neither replaces nor outranks a newer one
  options: {<<: *by_seq, write_disposition: merge, primary_key: id}
  steps:
    - load: [{id: 1, seq: 5, l: [5]}]
    - load: [{id: 1, seq: 3, l: [3]}, {id: 2, seq: 6}, {id: 2, seq: 4}]
  rows: [{id: 1, seq: 5, t__l: [{value: 5}]}, {id: 2, seq: 6}]

- name: a hard-deleted record moves the cursor, so the row does not come back
  options: {<<: *by_seq, write_disposition: merge, primary_key: id, columns: {gone: {hard_delete: true}}}
  steps:
    - load: [{id: 1, seq: 1}]
    - load: [{id: 1, seq: 3, gone: true}]
    - load: [{id: 1, seq: 2}]
  rows: []

- name: replace clears the cursor
  steps:
    - {load: [{seq: 9}], options: *by_seq}
    - {load: [{seq: 1}], options: {write_disposition: replace}}
    - {load: [{seq: 2}], options: *by_seq}
  rows: [{seq: 1}, {seq: 2}]

- name: a cursor is refused wherever absence deletes
  options: {<<: *by_seq, primary_key: id}
  steps:
    - {load: &one [{id: 1, seq: 1}], options: {write_disposition: replace}, refused: [allow_partial]}
    - load: *one
      options: {write_disposition: &cdc {disposition: merge, strategy: cdc}}
      refused: [allow_partial]
    - load: *one
      options: {write_disposition: {disposition: merge, strategy: delete-insert, destination_scope: id > 0}}
      refused: [allow_partial]
  rows: []

- name: allow_partial, or compat, lets a cursor through
  options: {<<: *by_seq, primary_key: id, write_disposition: *cdc}
  steps:
    - {load: *one, options: {allow_partial: true}}
    - {load: [{id: 1, seq: 1}, {id: 2, seq: 2}], options: {compat: dlt}, warns: [cursor]}
  rows: [{id: 2, seq: 2}]

- name: each table has a cursor of its own
  options: *by_seq
  steps:
    - {load: [{seq: 9}], table: other}
    - load: [{seq: 1}]
  rows: [{seq: 1}]

- name: a dry run does not move the cursor
  options: *by_seq
  steps:
    - load: [{seq: 1}]
    - {load: [{seq: 9}], flags: [--dry-run]}
    - load: [{seq: 2}]
  rows: [{seq: 1}, {seq: 2}]

- name: a rejected record does not make a cursor of digits ordered as text
  options:
    incremental: {cursor_path: seq}
    columns: {seq: {data_type: text}}
    type_conflict: reject
    rejects: bad.jsonl
  steps:
    - load: [{seq: 1, n: 1}]
    - load: [{seq: 9, n: 1}, {seq: 10, n: 1}, {seq: 11, n: many}]
      report: {roots: {t: {cursor: "10"}}}

- name: a record is rejected before an append looks in the table for digits that it has loaded
  options:
    incremental: {cursor_path: seq}
    type_conflict: reject
    rejects: bad.jsonl
  steps:
    - load: [{seq: "9", n: 1}]
    - load: [{seq: "10", n: many}, {seq: "11", n: 2}]
  rows: [{seq: "9", n: 1}, {seq: "11", n: 2}]
