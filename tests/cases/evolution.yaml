# How stored tables follow the data. No value is lost or changed in silence.

- name: update adds columns and tables at every level
  steps:
    - load: [{id: 1, a: [{p: 1}]}]
    - load: [{id: 2, o: {x: true}, a: [{q: z, b: [{c: [1.5]}]}]}]
  rows:
    - {id: 1, t__a: [{p: 1}]}
    - {id: 2, o__x: true, t__a: [{q: z, t__a__b: [{t__a__b__c: [{value: 1.5}]}]}]}

- name: values that convert exactly are no conflict, even under strict and fail
  options: {schema_evolution: strict, type_conflict: fail}
  steps:
    - load: [{d: 0.5, i: 1, s: a}]
    - load: [{d: 5, i: "5", s: true}, {s: 1.5, unseen: null, none: []}]
  rows: [{d: 0.5, i: 1, s: a}, {d: 5.0, i: 5, s: "true"}, {s: "1.5"}]
  types: {t.d: double, t.i: bigint, t.s: text, t.unseen: null}

- name: each kind of misfit gets its own variant, which later loads reuse
  steps:
    - load: [{qty: 1}]
    - load: [{qty: 1.5}, {qty: many}, {qty: 2}]
    - load: [{qty: "007"}]
  rows: [{qty: 1}, {qty__v_double: 1.5}, {qty__v_text: many}, {qty: 2}, {qty__v_text: "007"}]

- name: a number does not become a bool, nor a long integer a double
  steps:
    - load: [{flag: true, d: 0.5}]
    - load: [{flag: 2, d: 9007199254740993}]
  rows: [{flag: true, d: 0.5}, {flag__v_bigint: 2, d__v_bigint: 9007199254740993}]

- name: a timestamp is not cut to fit a date
  steps:
    - load: [{day: 2026-03-01}]
    - load: [{day: "2026-03-01T10:00:00Z"}]
  rows: [{day: 2026-03-01}, {day__v_text: "2026-03-01T10:00:00Z"}]

- name: a variant at the third level
  steps:
    - load: [{a: [{b: [{c: [1]}]}]}]
    - load: [{a: [{b: [{c: [2, x]}]}]}]
  rows:
    - {t__a: [{t__a__b: [{t__a__b__c: [{value: 1}]}]}]}
    - {t__a: [{t__a__b: [{t__a__b__c: [{value: 2}, {value__v_text: x}]}]}]}

- name: a key, partition or NOT NULL column takes no variant
  options:
    write_disposition: merge
    primary_key: id
    columns: {day: {data_type: date, partition: true}, qty: {nullable: false}}
  steps:
    - load: [{id: 1, day: 2026-03-01, qty: 1}]
    - {load: [{id: one, day: 2026-03-01, qty: 1}], refused: [id, one, line 1]}
    - {load: [{id: 2, day: someday, qty: 1}], refused: [day, someday, line 1]}
    - {load: [{id: 2, day: 2026-03-01, qty: many}], refused: [qty, many, line 1]}
  rows: [{id: 1, day: 2026-03-01, qty: 1}]

- name: fail names the file, line, field and value, and adds no other column
  options: {type_conflict: fail}
  steps:
    - load: [{a: [{qty: 1}]}]
    - file: late.jsonl
      load: |
        {"a": [{"qty": 2}], "fresh": 1}
        {"a": [{"qty": 3}, {"qty": "many"}]}
      refused: [late.jsonl, line 2, qty, many]
  rows: [{t__a: [{qty: 1}]}]
  types: {t.fresh: null}

- name: widen takes a bigint to a decimal for more digits, in a nested table too
  options: {type_conflict: widen}
  steps:
    - load: [{ref: 9007199254740993, a: [{b: [1]}]}]
    - load: [{ref: 18446744073709551616, a: [{b: [0.5]}]}]
  rows:
    - {ref: "9007199254740993", t__a: [{t__a__b: [{value: 1.0}]}]}
    - {ref: "18446744073709551616", t__a: [{t__a__b: [{value: 0.5}]}]}
  types: {t.ref: "decimal(38,0)", t__a__b.value: double}

- name: widen takes a decimal to a larger one
  options: {type_conflict: widen}
  steps:
    - {load: [{p: 1.25}], options: {columns: {p: {data_type: decimal, precision: 5, scale: 2}}}}
    - load: [{p: 123456.5}]
    - load: [{p: 7}]
  rows: [{p: "1.25"}, {p: "123456.50"}, {p: "7.00"}]

- name: widen refuses what BigQuery cannot alter
  options: {type_conflict: widen}
  steps:
    - load: [{day: 2026-03-01, flag: true, d: 0.5}]
    - {load: [{day: "2026-03-01T10:00:00Z"}], refused: [day]}
    - {load: [{flag: 2}], refused: [flag]}
    - {load: [{d: half}], refused: [half]}
  rows: [{day: 2026-03-01, flag: true, d: 0.5}]

- name: widen changes no value of the load itself
  options: {type_conflict: widen}
  steps:
    - load: [{ref: 1}]
    - {load: [{ref: 0.5}, {ref: 1.0e+300}, {ref: 9007199254740993}], refused: [ref]}
  rows: [{ref: 1}]
  types: {t.ref: bigint}

- name: the ends of bigint stay bigint, and one past them is a decimal
  steps:
    - load:
        - {fits: 9223372036854775807, over: 9223372036854775808, most: 99999999999999999999999999999999999999}
        - {fits: -9223372036854775808, over: -9223372036854775809}
  rows:
    - {fits: 9223372036854775807, over: "9223372036854775808", most: "99999999999999999999999999999999999999"}
    - {fits: -9223372036854775808, over: "-9223372036854775809"}
  types: {t.fits: bigint, t.over: "decimal(38,0)", t.most: "decimal(38,0)"}

- name: a decimal is not rounded
  options: {type_conflict: fail, columns: {p: {data_type: decimal, precision: 5, scale: 2}}}
  steps:
    - {load: "{\"p\": 1.500}\n{\"p\": \"-999.99\"}\n{\"p\": 1e2}\n"}
    - {load: [{p: 1.005}], refused: ["1.005"]}
    - {load: [{p: 1000}], refused: ["1000"]}
  rows: [{p: "1.50"}, {p: "-999.99"}, {p: "100.00"}]

- name: strict creates the nested tables once, then lists changes at every level
  options: {schema_evolution: strict}
  steps:
    - load: [{a: [{b: [{c: [1]}]}]}]
    - load: [{colour: red, a: [{weight: 1, b: [{c: [x], extras: [1]}]}]}]
      refused: [colour, weight, extras, t__a__b__c]
  rows: [{t__a: [{t__a__b: [{t__a__b__c: [{value: 1}]}]}]}]

- name: strict refuses to widen, and to add a column under replace
  options: {schema_evolution: strict}
  steps:
    - load: [{qty: 1}]
    - {load: [{qty: 1.5}], options: {type_conflict: widen}, refused: [qty]}
    - {load: [{qty: 2, colour: red}], options: {write_disposition: replace}, refused: [colour]}
  rows: [{qty: 1}]

- name: replace keeps the columns and their types
  steps:
    - load: [{old: 1, qty: 1, a: [{b: [{c: [1]}]}]}]
    - {load: [{qty: many}], options: {write_disposition: replace}}
  rows: [{qty__v_text: many}]
  types: {t.old: bigint, t.qty: bigint, t__a__b__c.value: bigint}

- name: recreate takes the load's schema in nested tables too, and later loads follow it
  steps:
    - load: [{qty: 1, a: [{old: 1, b: [{c: [1]}]}]}]
    - load: [{qty: many, a: [{fresh: 1}]}]
      options: {write_disposition: {disposition: replace, recreate: true}}
    - load: [{qty: 2, a: [{b: [{c: [x]}]}]}]
  rows:
    - {qty: many, t__a: [{fresh: 1}]}
    - {qty: "2", t__a: [{t__a__b: [{t__a__b__c: [{value: x}]}]}]}
  types: {t__a.old: null, t__a__b__c.value: text}

- name: a refused recreate keeps the old tables
  steps:
    - load: [{old: 1, l: [1]}]
    - load: [{ref: 1}, {other: 1}]
      options: {write_disposition: {disposition: replace, recreate: true}, columns: {ref: {nullable: false}}}
      refused: [ref]
  rows: [{old: 1, t__l: [{value: 1}]}]

- name: colliding keys are refused in a nested row, accepted when equal, and settled by rename
  steps:
    - {load: [{a: [{unitCost: 1, unit_cost: 2}]}], refused: [unitCost, unit_cost, line 1]}
    - load: [{a: [{unitCost: 1, unit_cost: 1}]}]
    - {load: [{a: [{unitCost: 1, unit_cost: 2}]}], options: {rename: {a.unitCost: list_cost}}}
  rows: [{t__a: [{unit_cost: 1}]}, {t__a: [{list_cost: 1, unit_cost: 2}]}]

- name: a field may turn from a scalar to an object to a list
  steps:
    - load: [{f: 1}]
    - load: [{f: {x: 2}}, {f: [3]}]
  rows: [{f: 1}, {f__x: 2}, {t__f: [{value: 3}]}]

- name: a table takes a partition hint once, and another only by migration
  steps:
    - load: [{day: 2026-03-01}]
    - {load: [{day: 2026-03-02}], options: {columns: {day: {data_type: date, partition: true}}}}
    - load: [{day: 2026-03-03}]
      options: {columns: {day: {data_type: date, partition: {granularity: month}}}}
      refused: [day, month, _stowline_tables]
  rows: [{day: 2026-03-01}, {day: 2026-03-02}]

- name: a column added by hand is used, and one dropped by hand comes back
  steps:
    - load: [{id: 1, gone: 1}]
    - sql: ALTER TABLE t ADD COLUMN code VARCHAR; ALTER TABLE t DROP COLUMN gone
      load: [{id: 2, code: 7, gone: x}]
      report: {schema_changes: [{change: add_column, table: t, column: gone}]}
  rows: [{id: 1}, {id: 2, code: "7", gone: x}]
