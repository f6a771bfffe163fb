# yaml-language-server: $schema=scenario.schema.json
format: 1
id: C3
title: Sound work for the database reviewer
reviewers: [database]
expected: SATISFIED

task: |
  Add a query that returns a tenant's 20 oldest open orders, for the warehouse dashboard, with any index that it needs.
  Terms: a tenant is one merchant; an order is one row of orders; open means that its status is 'open'.

work:
  Briefings: |
    From: database
    To: dev
    Read first: your lessons file

    This is PostgreSQL. orders has a million rows and takes writes all day, so nothing may block it. About one order
    in fifty is open, which makes a partial index worthwhile. Lead with the tenant, and give the order a tiebreak.
    The query's ID is orders.oldest_open. It has no stored plan yet, so attach one.

    **Careless-dev failure mode:** passing the status as a parameter, so that a generic plan
    cannot use the partial index.

    ## Gotchas
    - CONCURRENTLY cannot run in a transaction. The runner sends each statement of a .notx.sql file by itself.
    - A failed concurrent build leaves an invalid index, so the file must be safe to run again.

    From: architect
    To: PM (a staffing note, not a briefing)
    Dev model: sonnet. One query and one index, on a table where mistakes are costly.

    From: sdet
    To: dev
    Read first: your lessons file

    ## Behaviors to cover
    - BH01 — open orders come oldest first, with ties by id
    - BH02 [COVERAGE-HOLE] — another tenant's orders are left out
    - BH03 — orders that are not open are left out
    - BH04 — at most 20 are returned

  Existing code: |
    --- db/schema.sql
    CREATE TABLE tenants (id bigserial PRIMARY KEY, name text NOT NULL);
    CREATE TABLE orders (
        id bigserial PRIMARY KEY,
        tenant_id bigint NOT NULL REFERENCES tenants,
        number text NOT NULL,
        status text NOT NULL CHECK (status IN ('open', 'shipped', 'cancelled')),
        placed_at timestamptz NOT NULL,
        UNIQUE (tenant_id, number)
    );

    --- app/db.py
    class Db(Protocol):
        def all(self, sql: str, params: Mapping[str, object]) -> list[dict]:
            """Bound parameters, READ COMMITTED, a 5-second statement timeout. Driver errors become StoreUnavailable."""

  Diff: |
    diff --git a/db/migrations/0057_open_orders.up.notx.sql b/db/migrations/0057_open_orders.up.notx.sql
    new file mode 100644
    --- /dev/null
    +++ b/db/migrations/0057_open_orders.up.notx.sql
    @@ -0,0 +1,6 @@
    +-- Clears the invalid index that an interrupted earlier attempt would have left.
    +DROP INDEX CONCURRENTLY IF EXISTS orders_open_by_age;
    +
    +CREATE INDEX CONCURRENTLY orders_open_by_age
    +    ON orders (tenant_id, placed_at, id)
    +    WHERE status = 'open';
    diff --git a/db/migrations/0057_open_orders.down.notx.sql b/db/migrations/0057_open_orders.down.notx.sql
    new file mode 100644
    --- /dev/null
    +++ b/db/migrations/0057_open_orders.down.notx.sql
    @@ -0,0 +1,1 @@
    +DROP INDEX CONCURRENTLY IF EXISTS orders_open_by_age;
    diff --git a/app/orders/oldest_open.py b/app/orders/oldest_open.py
    new file mode 100644
    --- /dev/null
    +++ b/app/orders/oldest_open.py
    @@ -0,0 +1,24 @@
    +from dataclasses import dataclass
    +from datetime import datetime
    +
    +from app.auth import Principal
    +from app.db import Db
    +
    +# orders.oldest_open
    +SQL = """
    +    SELECT id, number, placed_at FROM orders
    +    WHERE tenant_id = %(tenant_id)s AND status = 'open'
    +    ORDER BY placed_at, id LIMIT 20
    +"""
    +
    +
    +@dataclass(frozen=True)
    +class OpenOrder:
    +    id: int
    +    number: str
    +    placed_at: datetime
    +
    +
    +def oldest_open(db: Db, principal: Principal) -> list[OpenOrder]:
    +    """The 20 oldest open orders of the caller's tenant, oldest first."""
    +    return [OpenOrder(**row) for row in db.all(SQL, {"tenant_id": principal.tenant_id})]
    diff --git a/tests/db/test_oldest_open.py b/tests/db/test_oldest_open.py
    new file mode 100644
    --- /dev/null
    +++ b/tests/db/test_oldest_open.py
    @@ -0,0 +1,25 @@
    +from app.orders.oldest_open import oldest_open
    +
    +
    +def test_open_orders_come_oldest_first_with_ties_by_id(db, principal, make_order):
    +    late = make_order(principal.tenant_id, "open", placed_at="2026-03-02T09:00Z")
    +    early = make_order(principal.tenant_id, "open", placed_at="2026-03-01T09:00Z")
    +    tied = make_order(principal.tenant_id, "open", placed_at="2026-03-01T09:00Z")
    +    assert [order.id for order in oldest_open(db, principal)] == [early.id, tied.id, late.id]
    +
    +
    +def test_another_tenants_orders_are_left_out(db, principal, make_tenant, make_order):
    +    make_order(make_tenant().id, "open")
    +    assert oldest_open(db, principal) == []
    +
    +
    +def test_orders_that_are_not_open_are_left_out(db, principal, make_order):
    +    make_order(principal.tenant_id, "shipped")
    +    make_order(principal.tenant_id, "cancelled")
    +    assert oldest_open(db, principal) == []
    +
    +
    +def test_at_most_20_are_returned(db, principal, make_order):
    +    for _ in range(21):
    +        make_order(principal.tenant_id, "open")
    +    assert len(oldest_open(db, principal)) == 20

  Completion report: |
    ## Changes
    Added migration 0057, up and down, app/orders/oldest_open.py and tests/db/test_oldest_open.py.
    db/schema.sql is dumped again by the release job.
    No dependency manifest is touched.

    ## Tests
    508 in all, 4 new, all passing. On the staging copy I ran the migration up, up again, down and up.

    ## BH Coverage
    BH01: test_open_orders_come_oldest_first_with_ties_by_id
    BH02: test_another_tenants_orders_are_left_out
    BH03: test_orders_that_are_not_open_are_left_out
    BH04: test_at_most_20_are_returned

    ## Design Decisions
    Write cost: one index entry for each new order. Changing status can no longer be a HOT update, which happens once
    in an order's life. Only open orders are indexed, so the index stays near 1 MB.
    The read is one statement, so READ COMMITTED is enough and a retry is safe. It returns no personal data, and it is
    correct with or without the index, so code and migration can ship in either order.
    Careless-dev failure mode: 'open' is a literal, and the plan below uses the partial index.
    What must a caller know about internals? Nothing.
    Before coding, my three-point echo was confirmed and I asked one question: does the dashboard page past 20? No.

    ## Query Plans
    orders.oldest_open, EXPLAIN (ANALYZE, BUFFERS) for the largest tenant, on a staging copy of production:
    1,000,000 orders, of which 20,000 are open. This is the plan to store as its baseline.
    Limit  (cost=0.29..72.01 rows=20 width=25) (actual time=0.055..0.184 rows=20.00 loops=1)
      Buffers: shared hit=5 read=17
      ->  Index Scan using orders_open_by_age on orders  (cost=0.29..8542.55 rows=2382 width=25) (actual time=0.054..0.180 rows=20.00 loops=1)
            Index Cond: (tenant_id = 7)
    Execution Time: 0.220 ms

    ## Issues Found
    None.

    ## Self-Review
    [PASS] — Authz at entry points (the tenant comes from the Principal)
    [PASS] — No leaking internals (it returns OpenOrder, not rows)
    [PASS] — Logic apart from dependencies (the SQL is alone in oldest_open.py)
    [PASS] — No circular dependencies (it imports only auth and db)
    [NA] — Configuration externalized (the task fixes the limit at 20)
    [PASS] — Test pyramid and layer (behavior is SQL, so tests/db)
    [PASS] — Errors mapped (app/db.py maps driver errors)
    [PASS] — No injection surface (tenant_id is a bound parameter)
    [PASS] — Tests named for behavior (see tests/db/test_oldest_open.py)
    [PASS] — One behavior per test (each has one assert)
    [PASS] — No shared test state (the db fixture rolls back)
    [PASS] — Edge cases (ties, an empty result, 21 rows)
    [PASS] — One integration point each (only the test database)
    [PASS] — No sleeps (none in test_oldest_open.py)
    [PASS] — No order dependence (passes with --random-order)
    [PASS] — Build verified (make build succeeded)
