-- Deletes old_orders, and the nested rows below them.

CREATE TEMP TABLE old_lines AS
SELECT _dlt_id FROM orders__lines WHERE _dlt_parent_id IN (FROM old_orders);

CREATE TEMP TABLE old_parts AS
SELECT _dlt_id FROM orders__lines__parts WHERE _dlt_parent_id IN (FROM old_lines);

DELETE FROM orders__lines__parts__serials WHERE _dlt_parent_id IN (FROM old_parts);
DELETE FROM orders__lines__parts WHERE _dlt_parent_id IN (FROM old_lines);
DELETE FROM orders__lines WHERE _dlt_parent_id IN (FROM old_orders);
DELETE FROM orders WHERE _dlt_id IN (FROM old_orders);
