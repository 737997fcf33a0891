# How keys become the names of columns and tables.

- name: keys become snake case
  load:
    - {orderID: 1, XMLHttpRequest: 2, "Ship To": 3, zip-code: 4, ALL_CAPS: 5, utf8Name: 6, " edge ": 7}
  rows: [{order_id: 1, xml_http_request: 2, ship_to: 3, zip_code: 4, all_caps: 5, utf8_name: 6, edge: 7}]

- name: signs are spelt as dlt spells them
  load:
    - {"c++": 1, "@id": 2, "in|out": 3, "2nd": 4, "end_": 5, "$oid": 6, "x.y": 7, "": 8, "rate (%)": 9}
  rows: [{cxx: 1, aid: 2, inlout: 3, _2nd: 4, endx: 5, _oid: 6, x_y: 7, _empty: 8, ratex: 9}]

- name: each part of a path is named on its own
  table: web_orders
  steps:
    - table: Web Orders
      load: [{shipTo: {"Post Code": 1, pastStops: [{arrivedAt: x}]}}]
  columns:
    web_orders: {ship_to__post_code: bigint}
    web_orders__ship_to__past_stops: {arrived_at: text}

- name: letters outside ASCII are kept in lower case
  load: [{Straße: 1, ÉTÉ: 2, 価格: 3, Город: {Имя: x}, Übersicht: [1]}]
  rows: [{straße: 1, été: 2, 価格: 3, город__имя: x, t__übersicht: [{value: 1}]}]

- name: compat dlt replaces letters outside ASCII
  options: {compat: dlt}
  steps:
    - load: [{Straße: 1, naïve: [2]}]
    - load: [{価格: 1, 名前: 2}]
      refused: [価格, 名前]
  rows: [{stra_e: 1, t__na_ve: [{value: 2}]}]

- name: an escaped key is the same key
  load: |
    {"caf\u00e9": 1, "\u0061b": 2}
    {"café": 3, "ab": 4}
  rows: [{café: 1, ab: 2}, {café: 3, ab: 4}]

- name: two keys for one column are refused only where their values differ
  steps:
    - load: [{taxRate: 1, tax_rate: 1}, {TaxRate: 2}, {taxRate: null, tax_rate: 3}]
    - load: [{taxRate: 4}, {taxRate: 5, "tax rate": 6}]
      refused: [taxRate, tax rate, rename, input.jsonl, line 2]
  rows: [{tax_rate: 1}, {tax_rate: 2}, {tax_rate: 3}]

- name: a flattened path collides with a key that spells it
  load: [{box: {size: 1}, box__size: 2}]
  refused: [box.size, box__size]

- name: a key that is repeated with another value is refused
  load: '{"amount": 1, "amount": 2}'
  refused: [amount, line 1]

- name: rename settles a collision at any depth
  options: {rename: {meta.ID: legacy_id, lines.unitCost: list_cost}}
  load: [{meta: {ID: 1, id: 2}, lines: [{unitCost: 3, unit_cost: 4}], unitCost: 5}]
  queries:
    SELECT meta__id, unit_cost FROM t: [[2, 5]]
    SELECT COLUMNS('legacy_id') FROM t: [[1]]
    SELECT list_cost, unit_cost FROM t__lines: [[3, 4]]

- name: two lists for one table are refused, and rename settles it
  steps:
    - load: &both [{lineItems: [1], line_items: [2]}]
      refused: [lineItems, line_items]
    - load: *both
      options: {rename: {lineItems: old_items}}
  rows: [{t__old_items: [{value: 1}], t__line_items: [{value: 2}]}]

- name: a field named like a link column is refused until it is renamed
  steps:
    - load: [{_dlt_id: abc}]
      refused: [_dlt_id, rename]
    - load: [{l: [{_dlt_parent_id: abc}]}]
      refused: [_dlt_parent_id, rename]
    - load: [{_dlt_id: abc}]
      options: {rename: {_dlt_id: source_id}}
  rows: [{source_id: abc}]

- name: hints take the source's spelling or the column's name
  options:
    columns: {zipCode: {data_type: text}, unit_price: {data_type: double}, geo__lat: {data_type: double}}
    nested_hints: {lineItems: {columns: {itemNo: {data_type: text}}}}
  load: [{zipCode: 150, unitPrice: 2, geo: {lat: 60}, lineItems: [{itemNo: 7}]}]
  rows: [{zip_code: "150", unit_price: 2.0, geo__lat: 60.0, t__line_items: [{item_no: "7"}]}]

- name: reserved words work as dataset, table, key and column
  dataset: schema
  table: order
  options: {write_disposition: merge, primary_key: select, propagate: [from]}
  steps:
    - load: [{select: 1, from: a, group: [{table: 1, rowid: 5}], "null": 1}, {select: 2, rowid: 0}]
    - load: [{select: 1, from: b, group: [{table: 2, rowid: 5}], default: 1, rowid: 0}]
  rows:
    - {select: 1, from: b, default: 1, rowid: 0, order__group: [{table: 2, rowid: 5, from: b}]}
    - {select: 2, rowid: 0}

- name: quotes and SQL in keys and values stay data
  options: {write_disposition: merge, primary_key: k}
  steps:
    - load: [{k: "o'clock", 'say "hi"; now': 1}, {k: "back\\", "a`b": ["'); --"]}]
    - load: [{k: "o'clock", 'say "hi"; now': 2}]
  rows: [{k: "o'clock", say_hi_now: 2}, {k: "back\\", t__a_b: [{value: "'); --"}]}]

- name: a dataset may share its name with the DuckDB file
  dataset: warehouse
  options: {write_disposition: merge, primary_key: sku}
  steps:
    - load: [{sku: 1, l: [1]}]
    - load: [{sku: 1, l: [2]}]
  rows: [{sku: 1, t__l: [{value: 2}]}]

- name: a column made by hand in capitals is the same column
  steps:
    - load: [{sku: 1}]
    - sql: ALTER TABLE t ADD COLUMN "Note" VARCHAR
    - load: [{sku: 2, note: hi}]
  rows: [{sku: 1}, {sku: 2, Note: hi}]
