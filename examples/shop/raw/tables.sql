-- Loaded each night from the shop's database and the payment provider.
CREATE TABLE raw.customers (
  id bigint PRIMARY KEY,
  email text NOT NULL,
  full_name text,
  country char(2),
  created_at timestamptz
);

CREATE TABLE raw.orders (
  id bigint PRIMARY KEY,
  customer_id bigint REFERENCES raw.customers (id),
  status text,
  ccy char(3),
  placed_at timestamptz
);

CREATE TABLE raw.order_lines (
  order_id bigint,
  sku text,
  qty integer,
  unit_cents integer,
  discount_pct numeric(4, 1)
);

CREATE TABLE raw.products (sku text PRIMARY KEY, title text, category text, cost_cents integer);

CREATE TABLE raw.refunds (id bigint, order_id bigint, amount_cents integer, refunded_at timestamptz);

CREATE TABLE ref.rates (ccy char(3), rate_date date, usd_rate numeric(12, 6));
