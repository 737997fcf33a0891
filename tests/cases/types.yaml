# The types of new columns, declared types, variants and json columns.
# Input is given as text wherever a number's spelling matters.

- name: each kind of value gets its own type
  load: |
    {"b": false, "i": -9223372036854775808, "big": 9223372036854775808, "d": 0.1, "s": "", "day": "2024-02-29", "at": "2026-10-01T08:00:00.25+02:00"}
    {"i": 9223372036854775807, "big": -99999999999999999999999999999999999999, "d": -1.5e300}
  columns:
    t: {b: bool, i: bigint, big: "decimal(38,0)", d: double, s: text, day: date, at: timestamp}
  rows:
    - {b: false, i: -9223372036854775808, big: "9223372036854775808", d: 0.1, s: "", day: 2024-02-29, at: 2026-10-01T06:00:00.250000Z}
    - {i: 9223372036854775807, big: "-99999999999999999999999999999999999999", d: -1.5e300}

- name: a new column is the narrowest that holds every value, in either order
  load: |
    {"a": 1, "b": 2.5, "c": 1, "d": true, "e": "2026-10-01", "f": "2026-10-01", "g": null}
    {"a": 2.5, "b": 1, "c": 18446744073709551616, "d": 1, "e": "2026-10-01T08:00:00Z", "f": "soon", "g": 1}
  columns:
    t: {a: double, b: double, c: "decimal(38,0)", d: text, e: timestamp, f: text, g: bigint}
  rows:
    - {a: 1.0, b: 2.5, c: "1", d: "true", e: 2026-10-01T00:00:00Z, f: 2026-10-01}
    - {a: 2.5, b: 1.0, c: "18446744073709551616", d: "1", e: 2026-10-01T08:00:00Z, f: soon, g: 1}

- name: a string never makes a number or a bool, and 1.0 makes a double
  load: |
    {"a": "12", "b": "true", "c": "1.5", "d": 1.0, "e": 1e2, "f": "20261001", "g": 3}
    {"g": "4"}
  rows:
    - {a: "12", b: "true", c: "1.5", d: 1.0, e: 100.0, f: "20261001", g: "3"}
    - {g: "4"}

- name: what only looks like a date stays text
  load: [{a: 2026-02-30, b: 2026-13-01, c: 2026-10-01T25:00:00Z, d: "2026-10-01 or so", e: 03/04/2026, f: 2025-02-29}]
  columns: {t: {a: text, b: text, c: text, d: text, e: text, f: text}}

- name: a value that goes into a text column keeps its spelling
  load: |
    {"v": 1.10}
    {"v": 1E3}
    {"v": -0}
    {"v": 100000000000000000000}
    {"v": false}
    {"v": "2026-10-01T08:00:00.500+02:00"}
    {"v": "2026-10-01 08:00:00"}
    {"v": "x"}
  rows:
    - {v: "1.10"}
    - {v: "1E3"}
    - {v: "-0"}
    - {v: "100000000000000000000"}
    - {v: "false"}
    - {v: "2026-10-01T08:00:00.500+02:00"}
    - {v: "2026-10-01 08:00:00"}
    - {v: x}

- name: digits that a double would lose make the column text
  load: |
    {"a": 9007199254740993, "b": 0.12345678901234567890123, "c": 1e999, "d": 123456789012345678901234567890123456789}
    {"a": 0.5, "b": 0.5, "c": 0.5, "d": 1}
  rows:
    - {a: "9007199254740993", b: "0.12345678901234567890123", c: "1e999", d: "123456789012345678901234567890123456789"}
    - {a: "0.5", b: "0.5", c: "0.5", d: "1"}

- name: doubles come back as they were written
  load: '{"l": [0.30000000000000004, 5e-324, 1.7976931348623157e308, 2.50, 123456789.123456]}'
  rows:
    - t__l: [{value: 0.30000000000000004}, {value: 5e-324}, {value: 1.7976931348623157e308}, {value: 2.5}, {value: 123456789.123456}]

- name: text keeps every character
  load: |
    {"l": ["\u0000end", "\"\\\/\b\f\n\r\t", "\ud83d\ude00 é 東", " pad ", "null", "NaN"]}
  rows:
    - t__l: [{value: "\0end"}, {value: "\"\\/\b\f\n\r\t"}, {value: 😀 é 東}, {value: " pad "}, {value: "null"}, {value: NaN}]

- name: a timestamp with no zone is UTC, and digits past the microsecond are cut
  load: [{l: [2026-07-01T12:00:00, "2026-07-01 12:00:00", 2026-07-01T12:00:00.9999999Z, 1969-12-31T23:59:59.5-03:30]}]
  rows:
    - t__l:
        - {value: 2026-07-01T12:00:00Z}
        - {value: 2026-07-01T12:00:00Z}
        - {value: 2026-07-01T12:00:00.999999Z}
        - {value: 1970-01-01T03:29:59.500000Z}

# Declared types

- name: declared types convert what converts exactly
  options:
    columns:
      s: {data_type: text}
      i: {data_type: bigint}
      d: {data_type: double}
      b: {data_type: bool}
      day: {data_type: date}
      clock: {data_type: time}
      at: {data_type: timestamp}
      wall: {data_type: timestamp, timezone: false}
      price: {data_type: decimal, precision: 6, scale: 2}
      exact: {data_type: decimal}
      blob: {data_type: binary}
  load: |
    {"s": 1.50, "i": "-5", "d": 5, "b": true, "day": "0001-01-01", "clock": "23:59:59.5", "at": "2026-10-01"}
    {"i": 7.0, "d": "0.25", "wall": "2026-07-01T12:00:00", "price": "-9999.99", "exact": 99999999999999999999.000000001}
    {"price": 1.5e2, "exact": 3}
  columns:
    t:
      s: text
      i: bigint
      d: double
      b: bool
      day: date
      clock: time
      at: timestamp
      wall: timestamp without zone
      price: decimal(6,2)
      exact: decimal(38,9)
      blob: binary
  rows:
    - {s: "1.50", i: -5, d: 5.0, b: true, day: 0001-01-01, clock: "23:59:59.500000", at: 2026-10-01T00:00:00Z}
    - {i: 7, d: 0.25, wall: 2026-07-01T12:00:00, price: "-9999.99", exact: "99999999999999999999.000000001"}
    - {price: "150.00", exact: "3.000000000"}

- name: a decimal is never rounded or cut
  options: {columns: {price: {data_type: decimal, precision: 4, scale: 2}}, type_conflict: fail}
  steps:
    - load: '{"price": 1.2300}'
    - load: '{"price": 1.005}'
      refused: [price, "1.005", input.jsonl, line 1]
    - load: '{"price": 100}'
      refused: [price, "100"]
  rows: [{price: "1.23"}]

- name: a required column refuses a null or missing value, in a nested table too
  options:
    columns: {sku: {data_type: bigint, nullable: false}}
    nested_hints: {lines: {columns: {qty: {data_type: bigint, nullable: false}}}}
  steps:
    - load: [{sku: 1, lines: [{qty: 1}]}]
    - load: [{sku: 2}, {other: 1}]
      refused: [sku, line 2]
    - load: [{sku: 2}, {sku: 3}, {sku: 4, lines: [{qty: 1}, {qty: null}]}]
      refused: [qty, line 3]
    - load: [{sku: many}]
      refused: [sku, many, line 1]
  required: {t.sku: true, t__lines.qty: true}

# Variants

- name: a value that does not fit its declared column goes to a variant
  options: {columns: {n: {data_type: bigint}, day: {data_type: date}, ok: {data_type: bool}}}
  load:
    - {n: 1.5, day: someday, ok: 2}
    - {n: "007", day: 2026-10-01T08:00:00Z}
    - {n: true, ok: false}
  rows:
    - {n__v_double: 1.5, day__v_text: someday, ok__v_bigint: 2}
    - {n__v_text: "007", day__v_text: 2026-10-01T08:00:00Z}
    - {n__v_bool: true, ok: false}

- name: a stored column converts what it can and sends the rest to variants, in nested tables too
  steps:
    - load: [{d: 0.5, s: a, l: [1]}]
    - load: [{d: 2, s: true, l: ["2", 2.5, x]}, {d: 9007199254740993}]
    - load: [{l: [y]}]
      report: {schema_changes: []}
  rows:
    - {d: 0.5, s: a, t__l: [{value: 1}]}
    - {d: 2.0, s: "true", t__l: [{value: 2}, {value__v_double: 2.5}, {value__v_text: x}]}
    - {d__v_bigint: 9007199254740993}
    - {t__l: [{value__v_text: y}]}

- name: a key never gets a variant
  options: {write_disposition: merge, primary_key: sku}
  steps:
    - load: [{sku: 1}]
    - load: [{sku: 2}, {sku: A-3}]
      refused: [sku, A-3, line 2]

# compat: dlt

- name: compat dlt types a column by its first value, and leaves dates as text
  options: {compat: dlt}
  load:
    - {n: null, s: a, day: 2026-10-01, at: 2026-10-01T08:00:00Z, d: 0.5}
    - {n: 1, s: 2, at: never, d: 1}
    - {n: 1.5}
    - {n: "3"}
  rows:
    - {s: a, day: 2026-10-01, at: 2026-10-01T08:00:00Z, d: 0.5}
    - {n: 1, s: "2", at__v_text: never, d: 1.0}
    - {n__v_double: 1.5}
    - {n: 3}
  types: {t.day: text}

- name: compat dlt keeps the values that dlt would change
  options: {compat: dlt}
  load: [{ok: true, n: 1}, {ok: 2, n: "007"}]
  rows: [{ok: true, n: 1}, {ok__v_bigint: 2, n__v_text: "007"}]

# json columns

- name: a json column keeps any value whole, at any depth
  options:
    columns: {doc: {data_type: json}, meta__raw: {data_type: json}}
    nested_hints: {lines: {columns: {spec: {data_type: json}}}}
  load:
    - {doc: {Key: [1, {x: null}], "é\"": "\n"}, meta: {raw: [[]], n: 1}, lines: [{spec: {a: [1]}}]}
    - {doc: []}
    - {doc: 5}
    - {doc: plain words}
    - {doc: null}
  columns: {t: {doc: json, meta__raw: json, meta__n: bigint}, t__lines: {spec: json}}
  rows:
    - {doc: {Key: [1, {x: null}], "é\"": "\n"}, meta__raw: [[]], meta__n: 1, t__lines: [{spec: {a: [1]}}]}
    - {doc: []}
    - {doc: 5}
    - {doc: plain words}
    - {}

- name: a json column keeps the digits of its numbers
  options: {columns: {doc: {data_type: json}}}
  load: '{"doc": [0.12345678901234567890123, 123456789012345678901234567890]}'
  queries:
    SELECT replace(doc::VARCHAR, ' ', '') FROM t: [["[0.12345678901234567890123,123456789012345678901234567890]"]]

- name: a stored json column needs no hint in a later load
  steps:
    - load: [{doc: {a: 1}, lines: [{spec: [1]}]}]
      options:
        columns: {doc: {data_type: json}}
        nested_hints: {lines: {columns: {spec: {data_type: json}}}}
    - load: [{doc: {b: [2]}, lines: [{spec: {c: 3}}]}, {doc: [4]}]
  columns: {t: {doc: json}, t__lines: {spec: json}}
  rows:
    - {doc: {a: 1}, t__lines: [{spec: [1]}]}
    - {doc: {b: [2]}, t__lines: [{spec: {c: 3}}]}
    - {doc: [4]}

- name: broken JSON inside a json column is refused
  options: {columns: {doc: {data_type: json}}}
  load: |
    {"doc": {"a": 1}}
    {"doc": {"a": [1 2], "b": tru}}
  refused: [input.jsonl, line 2]
