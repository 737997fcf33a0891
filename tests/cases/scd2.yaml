# scd2 keeps every version of a record, each with its own nested rows.

- name: a change at the third level makes a version, and the old one keeps its nested rows
  steps:
    - load: [{k: 1, a: [{b: [{c: [1]}]}]}, {k: 2, a: [{b: [{c: [2]}]}]}]
      options: &january
        write_disposition: &in_january {disposition: merge, strategy: scd2, boundary_timestamp: "2026-01-01T00:00:00Z"}
    - load: [{k: 1, a: [{b: [{c: [9]}]}]}, {k: 2, a: [{b: [{c: [2]}]}]}]
      options: &february
        write_disposition: &in_february {disposition: merge, strategy: scd2, boundary_timestamp: "2026-02-01T00:00:00Z"}
  rows:
    - k: 1
      _dlt_valid_from: &jan "2026-01-01T00:00:00Z"
      _dlt_valid_to: &feb "2026-02-01T00:00:00Z"
      t__a: [{t__a__b: [{t__a__b__c: [{value: 1}]}]}]
    - {k: 1, _dlt_valid_from: *feb, t__a: [{t__a__b: [{t__a__b__c: [{value: 9}]}]}]}
    - {k: 2, _dlt_valid_from: *jan, t__a: [{t__a__b: [{t__a__b__c: [{value: 2}]}]}]}

- name: a record that comes back is a new version with nested rows of its own
  options: {root_key: false}
  steps:
    - {load: [{k: 1, a: [{b: [1]}]}], options: *january}
    - {load: [{k: 2}], options: *february}
    - load: [{k: 1, a: [{b: [1]}]}]
      options:
        write_disposition: {disposition: merge, strategy: scd2, boundary_timestamp: "2026-03-01T01:00:00+01:00"}
  rows:
    - {k: 1, _dlt_valid_from: *jan, _dlt_valid_to: *feb, t__a: [{t__a__b: [{value: 1}]}]}
    - {k: 2, _dlt_valid_from: *feb, _dlt_valid_to: &mar "2026-03-01T00:00:00Z"}
    - {k: 1, _dlt_valid_from: *mar, t__a: [{t__a__b: [{value: 1}]}]}

- name: identical records are one version
  steps:
    - {load: [{k: 1, l: [1]}, {l: [1], k: 1}, {k: 1, l: [2]}], options: *january}
  rows:
    - {k: 1, _dlt_valid_from: *jan, t__l: [{value: 1}]}
    - {k: 1, _dlt_valid_from: *jan, t__l: [{value: 2}]}

- name: key order, white space and a new column elsewhere retire nothing
  steps:
    - {load: [{k: 1, o: {p: 1, q: x}, a: [{r: 1, s: 2}]}], options: *january}
    - load: |
        {"k": 2, "extra": true}
        { "a": [ {"s":2, "r":1} ], "o": {"q":"\u0078", "p":1}, "k":1 }
      options: *february
  rows:
    - {k: 1, o__p: 1, o__q: x, _dlt_valid_from: *jan, t__a: [{r: 1, s: 2}]}
    - {k: 2, extra: true, _dlt_valid_from: *feb}

- name: a reordered list and values that swap fields are changes
  steps:
    - {load: [{k: 1, l: [1, 2]}, {k: 2, p: a, q: b}], options: *january}
    - {load: [{k: 1, l: [2, 1]}, {k: 2, p: b, q: a}], options: *february}
  rows:
    - {k: 1, _dlt_valid_from: *jan, _dlt_valid_to: *feb, t__l: [{value: 1}, {value: 2}]}
    - {k: 1, _dlt_valid_from: *feb, t__l: [{value: 2}, {value: 1}]}
    - {k: 2, p: a, q: b, _dlt_valid_from: *jan, _dlt_valid_to: *feb}
    - {k: 2, p: b, q: a, _dlt_valid_from: *feb}

- name: no records retire nothing
  steps:
    - {load: [{k: 1}], options: *january}
    - {load: [], options: *february}
  rows: [{k: 1, _dlt_valid_from: *jan}]

- name: a compound merge key retires only within the loaded groups
  options: {merge_key: [shop, till]}
  steps:
    - {load: [{shop: a, till: 1, k: 1}, {shop: a, till: 1, k: 2}, {shop: a, till: 2, k: 3}], options: *january}
    - {load: [{shop: a, till: 1, k: 1}], options: *february}
  rows:
    - {shop: a, till: 1, k: 1, _dlt_valid_from: *jan}
    - {shop: a, till: 1, k: 2, _dlt_valid_from: *jan, _dlt_valid_to: *feb}
    - {shop: a, till: 2, k: 3, _dlt_valid_from: *jan}

- name: validity columns take other names and a high date for active rows
  steps:
    - load: [{k: 1}, {k: 2}]
      options:
        write_disposition:
          <<: *in_january
          validity_column_names: [since, until]
          active_record_timestamp: 9999-12-31
    - load: [{k: 2}, {k: 3}]
      options:
        write_disposition:
          <<: *in_february
          validity_column_names: [since, until]
          active_record_timestamp: 9999-12-31
  rows:
    - {k: 1, since: *jan, until: *feb}
    - {k: 2, since: *jan, until: "9999-12-31T00:00:00Z"}
    - {k: 3, since: *feb, until: "9999-12-31T00:00:00Z"}
  types: {t._dlt_valid_from: null, t.until: timestamp}

- name: a field named like a validity column is refused
  steps:
    - load: [{k: 1, since: "2020-01-01T00:00:00Z"}]
      options: {write_disposition: {<<: *in_january, validity_column_names: [since, until]}}
      refused: [since]
  rows: []

- name: a row version column alone decides what changed
  steps:
    - load: [{rev: a1, v: 1}, {rev: b1, v: 1}]
      options: {write_disposition: {<<: *in_january, row_version_column_name: rev}}
    - load: [{rev: a1, v: 2}, {rev: b2, v: 1}]
      options: {write_disposition: {<<: *in_february, row_version_column_name: rev}}
  rows:
    - {rev: a1, v: 1, _dlt_valid_from: *jan}
    - {rev: b1, v: 1, _dlt_valid_from: *jan, _dlt_valid_to: *feb}
    - {rev: b2, v: 1, _dlt_valid_from: *feb}

- name: a scope limits what is retired, and its OR binds as written
  steps:
    - {load: [{shop: a, k: 1}, {shop: b, k: 2}, {shop: b, k: 3}, {shop: c, k: 4}], options: *january}
    - load: [{shop: b, k: 2}]
      options: {write_disposition: {<<: *in_february, destination_scope: shop = 'a' OR shop = 'b'}}
  rows:
    - {shop: a, k: 1, _dlt_valid_from: *jan, _dlt_valid_to: *feb}
    - {shop: b, k: 2, _dlt_valid_from: *jan}
    - {shop: b, k: 3, _dlt_valid_from: *jan, _dlt_valid_to: *feb}
    - {shop: c, k: 4, _dlt_valid_from: *jan}

- name: a filtered record counts as absent
  steps:
    - {load: [{k: 1}, {k: 2}], options: *january}
    - load: [{k: 1}, {k: 2}, {k: 0, l: [1]}]
      options: {write_disposition: {<<: *in_february, source_filter: k > 1}}
  rows:
    - {k: 1, _dlt_valid_from: *jan, _dlt_valid_to: *feb}
    - {k: 2, _dlt_valid_from: *jan}

- name: a watermark is not part of a record's content
  options: {watermark_column: wm}
  steps:
    - {load: [{k: 1}], options: *january, trx_id: a}
    - {load: [{k: 1}, {k: 2}], options: *february, trx_id: b}
  rows:
    - {k: 1, wm: a, _dlt_valid_from: *jan}
    - {k: 2, wm: b, _dlt_valid_from: *feb}

- name: a cursor needs a merge key
  options: {incremental: {cursor_path: seq}}
  steps:
    - {load: [{k: 1, seq: 1}], options: *january, refused: [allow_partial]}
    - {load: [{k: 1, seq: 1}, {k: 2, seq: 2}], options: {<<: *january, merge_key: k}}
    - {load: [{k: 2, seq: 2}, {k: 1, seq: 3}], options: {<<: *february, merge_key: k}}
  rows:
    - {k: 1, seq: 1, _dlt_valid_from: *jan, _dlt_valid_to: *feb}
    - {k: 1, seq: 3, _dlt_valid_from: *feb}
    - {k: 2, seq: 2, _dlt_valid_from: *jan}

- name: options that cannot work are refused
  steps:
    - load: [{k: 1, gone: true}]
      options: {<<: *january, columns: {gone: {hard_delete: true}}}
      refused: [hard_delete, scd2]
      status: 2
    - load: [{k: 1}]
      options: {write_disposition: {disposition: merge, strategy: scd2, boundary_timestamp: soon}}
      refused: [boundary_timestamp, soon]
      status: 2
    - load: [{k: 1}]
      options: {write_disposition: {<<: *in_january, validity_column_names: [since]}}
      refused: [validity_column_names]
      status: 2
  rows: []

- name: without a boundary, one version ends at the moment the next begins
  options: {write_disposition: {disposition: merge, strategy: scd2}}
  steps:
    - load: [{k: 1, v: a}]
    - load: [{k: 1, v: b}]
  queries:
    SELECT p.v, q.v FROM t p JOIN t q ON p._dlt_valid_to = q._dlt_valid_from: [[a, b]]
    SELECT v FROM t WHERE _dlt_valid_to IS NULL: [[b]]
