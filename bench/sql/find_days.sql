CREATE TEMP TABLE old_orders AS
SELECT _dlt_id FROM orders WHERE event_day IN (SELECT event_day FROM staged_orders);
