# The shapes of JSON input, and what is said about broken input.

- name: the shape is told from the content, whatever the file is called
  steps:
    - {file: array.jsonl, load: ' [{"n": 1},{"n": 2}] '}
    - {file: lines.json, load: "{\"n\": 3}\n\n  \n{\"n\": 4}"}
    - {file: packed.txt, load: '{"n": 5}{"n": 6} {"n": 7}'}
    - {file: indented, load: "{\n  \"n\": 8\n}\n{\n  \"n\":\n9}\n"}
  rows: [{n: 1}, {n: 2}, {n: 3}, {n: 4}, {n: 5}, {n: 6}, {n: 7}, {n: 8}, {n: 9}]

- name: brackets, commas and quotes inside strings do not end a record
  file: input.json
  load: |
    [{"s": "}, {"}, {"s": "]\\"},
     {"s": "\"]", "l": ["[", "\\\""]}]
  rows: [{s: "}, {"}, {s: "]\\"}, {s: "\"]", t__l: [{value: "["}, {value: "\\\""}]}]

- name: an empty array and a blank file hold no records
  steps:
    - load: [{n: 1}]
    - load: "[ ]"
      report: {roots: [{counts: {records_read: 0}}]}
    - load: "\n \r\n"
      report: {roots: [{counts: {records_read: 0}}]}
  rows: [{n: 1}]

- name: byte order marks, UTF-16 and Windows line ends are read
  steps:
    - {encoding: utf-8-sig, load: "[{\"s\": \"å\"}]\r\n"}
    - {encoding: utf-16, load: "{\"s\": \"😀\"}\r\n{\"s\": \"b\"}\r\n"}
    - {encoding: utf-16-be, load: "{\"s\": \"東\"}\n"}
  rows: [{s: å}, {s: 😀}, {s: b}, {s: 東}]

- name: a bare NaN is NULL
  load: |
    {"n": NaN, "s": "NaN", "l": [NaN, 0.5]}
    {"n": 2}
  rows: [{s: NaN, t__l: [{}, {value: 0.5}]}, {n: 2}]

# records_path

- name: records_path picks its list and passes over look-alikes
  options: {records_path: result.rows}
  file: input.json
  load: |
    {"rows": [{"n": -1}], "note": "\"result\": {\"rows\": [", "other": {"result": {"rows": [{"n": -2}]}},
     "result": {"count": 2, "rows": [{"n": 1, "rows": [5]}, {"n": 2}], "next": null}, "tail": [{}]}
  rows: [{n: 1, t__rows: [{value: 5}]}, {n: 2}]

- name: records_path applies to each document of a file
  options: {records_path: items}
  load: [{items: [{n: 1}, {n: 2}]}, {items: []}, {page: 3, items: [{n: 3}]}]
  rows: [{n: 1}, {n: 2}, {n: 3}]
  report: {roots: [{counts: {records_read: 3}}]}

- name: records_path passes over NaN and Infinity beside its list
  options: {records_path: items}
  load: '{"mean": NaN, "max": Infinity, "items": [{"n": 1}], "range": [-Infinity, 0]}'
  rows: [{n: 1}]

- name: a records_path that finds no list cannot empty a table
  options: {write_disposition: replace}
  steps:
    - load: [{n: 1}]
    - options: {records_path: data.itmes}
      load: [{data: {items: [{n: 2}]}}]
      refused: [data.itmes, input.jsonl]
    - options: {records_path: data.items}
      load: [{data: {items: none}}]
      refused: [data.items, input.jsonl]

- name: a document that is cut off after its records is refused
  options: {records_path: items}
  load: '{"items": [{"n": 1}], "next": "ab'
  refused: [input.jsonl]

# Broken input

- name: broken JSON is refused with its file and line, and nothing is written
  options: {write_disposition: replace}
  steps:
    - load: [{n: 1, l: [1]}]
    - file: monday.jsonl
      load: |
        {"n": 2, "fresh": [1]}

        {"n": 3,}
        {"n": 4}
      refused: [monday.jsonl, line 3]
      report: {status: refused, error: {line: 3}}
  rows: [{n: 1, t__l: [{value: 1}]}]

- name: a line that is cut off is blamed, not the one after it
  steps:
    - {load: "{\"n\": 1}\n{\"n\": 2, \"l\": [1\n{\"n\": 3}\n", refused: [line 2]}
    - {load: "{\"n\": 1}\n{\"s\": \"open\n{\"n\": 3}\n", refused: [line 2]}
    - {load: "{\"n\": 1}\r\n{\"n\": 2}\r\n{\"n\":", refused: [line 3]}

- name: each kind of bad token is refused
  steps:
    - {load: "{}\n{\"n\": 01}\n", refused: [line 2]}
    - {load: "{}\n{\"n\": 1.}\n", refused: [line 2]}
    - {load: "{}\n{\"n\": 12abc}\n", refused: [line 2]}
    - {load: "{}\n{\"n\": nul}\n", refused: [line 2]}
    - {load: "{}\n{\"n\": truely}\n", refused: [line 2]}
    - {load: "{}\n{'n': 1}\n", refused: [line 2]}
    - {load: "{}\n{\"s\": \"\\q\"}\n", refused: [line 2]}
    - {load: "{}\n{\"s\": \"\\ud8\"}\n", refused: [line 2]}
    - {load: "{}\n{\"n\": 1} trailing\n", refused: [line 2]}
    - {load: "{}\n{\"n\": 1}}\n", refused: [line 2]}

- name: bytes that are not UTF-8 are refused
  encoding: latin-1
  load: "{\"s\": \"plain\"}\n{\"s\": \"café\"}\n"
  refused: [input.jsonl, line 2, UTF-8]

- name: a fault in an array is placed by its record
  file: input.json
  load: '[{"n": 1}, {"n": 2}, {"n": oops}, {"n": 4}]'
  refused: [input.json, record 3]
  report: {error: {record: 3}}

- name: a broken array is refused
  steps:
    - {load: '[{"n": 1}, {"n": 2}', refused: [input.jsonl]}
    - {load: '[{"n": 1} {"n": 2}]', refused: [input.jsonl]}
    - {load: '[{"n": 1},]', refused: [input.jsonl]}
    - {load: '[{"n": 1}] x', refused: [input.jsonl]}

- name: a refusal of data names the file, the line, the path and the value
  options:
    type_conflict: fail
    nested_hints: {lines: {columns: {size__width: {data_type: bigint}}}}
  load: [{lines: [{size: {width: 1}}]}, {}, {lines: [{}, {size: {width: wide}}]}]
  refused: [input.jsonl, line 3, lines, size, width, wide]
