INSERT INTO orders FROM new_orders;
INSERT INTO orders__lines FROM new_orders__lines;
INSERT INTO orders__lines__parts FROM new_orders__lines__parts;
INSERT INTO orders__lines__parts__serials FROM new_orders__lines__parts__serials;

COMMIT;
