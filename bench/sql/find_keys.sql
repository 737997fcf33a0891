CREATE TEMP TABLE old_orders AS
SELECT _dlt_id FROM orders WHERE order_id IN (SELECT order_id FROM staged_orders);
