# Receipts and watermarks: a load with a known trx id writes nothing.

- name: a receipt holds though the data and its schema differ
  steps:
    - {load: [{id: 1, a: [{b: [{c: [1]}]}]}], trx_id: a}
    - load: [{id: 2, fresh: 1, tags: [x]}]
      trx_id: a
      report: {status: already_applied, trx_id: a, roots: {t: {status: already_applied}}, schema_changes: []}
  rows: [{id: 1, t__a: [{t__a__b: [{t__a__b__c: [{value: 1}]}]}]}]
  types: {t.fresh: null}
  counts: {t__tags: null}

- name: without a trx id the same input loads again
  steps:
    - load: [{id: 1, l: [1]}]
    - load: [{id: 1, l: [1]}]
  rows: [{id: 1, t__l: [{value: 1}]}, {id: 1, t__l: [{value: 1}]}]

- name: trx ids are compared exactly, whatever they hold
  options: {watermark_column: wm}
  steps:
    - {load: [{id: 1}], trx_id: "o'clock \\ {día}"}
    - {load: [{id: 2}], trx_id: "O'CLOCK \\ {día}"}
    - {load: [{id: 3}], trx_id: "%"}
    - {load: [{id: 4}], trx_id: "o'clock \\ {día}"}
  rows: [{id: 1, wm: "o'clock \\ {día}"}, {id: 2, wm: "O'CLOCK \\ {día}"}, {id: 3, wm: "%"}]

- name: a receipt outlives a recreate
  steps:
    - {load: [{id: 1}], trx_id: a}
    - {load: [{id: 2}], trx_id: b, options: {write_disposition: {disposition: replace, recreate: true}}}
    - {load: [{id: 1}], trx_id: a}
  rows: [{id: 2}]

- name: a replace with no rows is not repeated
  steps:
    - load: [{id: 1}]
    - {load: [], trx_id: a, options: {write_disposition: replace}}
    - load: [{id: 2}]
    - {load: [], trx_id: a, options: {write_disposition: replace}}
  rows: [{id: 2}]

- name: a load that changed nothing is not applied later
  options: {write_disposition: {disposition: merge, strategy: changes, op_column: op}, primary_key: id}
  steps:
    - {load: [{id: 1, op: d}], trx_id: a}
    - {load: [{id: 1, op: i}], trx_id: b}
    - {load: [{id: 1, op: d}], trx_id: a}
  rows: [{id: 1}]

- name: an old snapshot does not delete newer rows
  options: {write_disposition: {disposition: merge, strategy: cdc}, primary_key: id}
  steps:
    - {load: [{id: 1}], trx_id: a}
    - {load: [{id: 2, l: [2]}], trx_id: b}
    - {load: [{id: 1}], trx_id: a}
  rows: [{id: 2, t__l: [{value: 2}]}]

- name: a rerun is skipped, not refused, after the schema moved on
  options: {type_conflict: fail}
  steps:
    - {load: [{qty: many}], trx_id: a}
    - {load: [{qty: 1}], options: {write_disposition: {disposition: replace, recreate: true}}}
    - {load: [{qty: many}], trx_id: a}
  rows: [{qty: 1}]

- name: a load refused by the stored schema does not use up its trx id
  options: {schema_evolution: strict}
  steps:
    - load: [{id: 1}]
    - {load: [{id: 2, fresh: 1}], trx_id: a, refused: [fresh]}
    - {load: [{id: 2}], trx_id: a}
  rows: [{id: 1}, {id: 2}]

- name: a watermark stamps only the root rows written
  options: {write_disposition: {disposition: merge, strategy: upsert}, primary_key: id, watermark_column: batchId}
  steps:
    - {load: [{id: 1}, {id: 2}], trx_id: "1"}
    - {load: [{id: 2, l: [1]}], trx_id: 2026-03-01}
  rows: [{id: 1, batch_id: "1"}, {id: 2, batch_id: 2026-03-01, t__l: [{value: 1}]}]
  types: {t.batch_id: text, t__l.batch_id: null}

- name: a foreign watermark stops a merge from deleting, and only for its own id
  steps:
    - load: [{id: 1, wm: theirs, l: [1]}]
    - load: [{id: 1}, {id: 2}]
      options: &stamped {write_disposition: merge, primary_key: id, watermark_column: wm}
      trx_id: theirs
      report: {status: already_applied}
    - {load: [{id: 3}], options: *stamped, trx_id: ours}
  rows: [{id: 1, wm: theirs, t__l: [{value: 1}]}, {id: 3, wm: ours}]

- name: a watermark overwrites no value, and is no key
  steps:
    - {load: [{id: 1, wm: mine}], options: {watermark_column: wm}, trx_id: a, refused: [wm, watermark]}
    - load: [{id: 1}]
      options: {write_disposition: merge, primary_key: id, watermark_column: id}
      refused: [watermark]
      status: 2
  rows: []

- name: a stored column that cannot hold the trx id is no watermark
  steps:
    - load: [{id: 1, wm: 7}]
    - {load: [{id: 2}], options: {watermark_column: wm}, trx_id: a, refused: [wm]}
  rows: [{id: 1, wm: 7}]

- name: two tables loaded one after the other under one trx id both load
  steps:
    - {load: [{id: 1}], trx_id: a}
    - {load: [{id: 2}], trx_id: a, table: other, report: {status: loaded}}
    - {load: [{id: 3}], trx_id: a, table: other, report: {status: already_applied}}
  queries: {SELECT id FROM t: [[1]], SELECT id FROM other: [[2]], SELECT count(*) FROM _dlt_loads: [[2]]}

- name: a dry run does not use up its trx id
  steps:
    - {load: [{id: 1}], trx_id: a, flags: [--dry-run], report: {status: planned}}
    - {load: [{id: 2}], trx_id: a}
  rows: [{id: 2}]

- name: without a trx id the watermark is the load id
  options: {watermark_column: wm}
  steps:
    - load: [{id: 1}]
    - load: [{id: 2}]
  queries: {SELECT id FROM t WHERE wm = _dlt_load_id: [[1], [2]]}
