CREATE TABLE orders AS FROM new_orders;
CREATE TABLE orders__lines AS FROM new_orders__lines;
CREATE TABLE orders__lines__parts AS FROM new_orders__lines__parts;
CREATE TABLE orders__lines__parts__serials AS FROM new_orders__lines__parts__serials;

COMMIT;
