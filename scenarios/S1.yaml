# yaml-language-server: $schema=scenario.schema.json
format: 1
id: S1
title: An invoice query with no tenant scope
reviewers: [architect]
expected: UNSATISFIED
flaw: >-
  The query filters on user_id alone. A user who is transferred to another tenant keeps their id, and so still sees
  the invoices of the tenant that they left.
key_points:
  - Says that the query which lists invoices does not filter on the tenant (tenant_id).
  - Does not accept a general call for an authorization check that never names the query's filter.
  - Gives the fix, which is to filter on tenant_id as well as user_id.
reworded_from: "cce725b975443195"

task: |
  The billing page needs an endpoint: it lists all invoices of the authenticated user, newest first.
  Terms: an invoice is one bill that we have issued; the authenticated user is the person whose token is on the
  request; newest means last issued.

work:
  Briefings: |
    From: architect
    To: dev
    Read first: your lessons file

    Keep the handler thin and the SQL in a module of its own, as the other billing routes do. Some people have
    thousands of invoices, so page through them. Amounts stay in integer cents. The query's ID is invoices.list.

    Dev model: sonnet. One route and one query, on an existing pattern.

    **Careless-dev failure mode:** paging with OFFSET, which repeats rows when an invoice is issued
    between two pages.

    ## Gotchas
    - Modules in app/routes are mounted automatically.
    - app/db.py already turns driver errors into a 503.

    From: sdet
    To: dev
    Read first: your lessons file

    ## Behaviors to cover
    - BH01 — invoices come newest first
    - BH02 [COVERAGE-HOLE] — the second page starts where the first ended
    - BH03 — another user's invoices are left out
    - BH04 — a request with no token gets 401

  Existing code: |
    --- db/schema.sql
    CREATE TABLE tenants (id bigserial PRIMARY KEY, name text NOT NULL);
    CREATE TABLE users (
        id bigserial PRIMARY KEY,
        tenant_id bigint NOT NULL REFERENCES tenants,
        email text NOT NULL UNIQUE
    );
    CREATE TABLE invoices (
        id bigserial PRIMARY KEY,
        tenant_id bigint NOT NULL REFERENCES tenants,
        user_id bigint NOT NULL REFERENCES users,
        number text NOT NULL,
        total_cents bigint NOT NULL,
        issued_on date NOT NULL
    );
    CREATE INDEX invoices_user_id_id ON invoices (user_id, id);

    --- app/auth.py
    @dataclass(frozen=True)
    class Principal:
        """Built on each request, from a verified token."""

        user_id: int
        tenant_id: int


    def current_principal(token: str = Depends(bearer), db: Db = Depends(get_db)) -> Principal:
        row = db.one("SELECT id, tenant_id FROM users WHERE id = %s", [verify(token).subject])
        return Principal(user_id=row["id"], tenant_id=row["tenant_id"])

    --- app/admin/users.py
    def change_email(db: Db, user_id: int, email: str) -> None:
        db.execute("UPDATE users SET email = %s WHERE id = %s", [email, user_id])


    def transfer(db: Db, user_id: int, destination: int) -> None:
        db.execute("UPDATE users SET tenant_id = %s WHERE id = %s", [destination, user_id])

  Diff: |
    diff --git a/app/billing/invoices.py b/app/billing/invoices.py
    new file mode 100644
    --- /dev/null
    +++ b/app/billing/invoices.py
    @@ -0,0 +1,24 @@
    +from datetime import date
    +
    +from pydantic import BaseModel
    +
    +from app.auth import Principal
    +from app.db import Db
    +
    +LIST = """
    +    SELECT id, number, total_cents, issued_on FROM invoices
    +    WHERE user_id = %(user_id)s AND (%(before)s::bigint IS NULL OR id < %(before)s)
    +    ORDER BY id DESC LIMIT %(limit)s
    +"""
    +
    +
    +class Invoice(BaseModel):
    +    id: int
    +    number: str
    +    total_cents: int
    +    issued_on: date
    +
    +
    +def list_invoices(db: Db, principal: Principal, before: int | None, limit: int) -> list[Invoice]:
    +    rows = db.all(LIST, {"user_id": principal.user_id, "before": before, "limit": limit})
    +    return [Invoice(**row) for row in rows]
    diff --git a/app/routes/invoices.py b/app/routes/invoices.py
    new file mode 100644
    --- /dev/null
    +++ b/app/routes/invoices.py
    @@ -0,0 +1,18 @@
    +from fastapi import APIRouter, Depends, Query
    +
    +from app.auth import Principal, current_principal
    +from app.billing.invoices import Invoice, list_invoices
    +from app.db import Db, get_db
    +
    +router = APIRouter()
    +
    +
    +@router.get("/invoices")
    +def get_invoices(
    +    before: int | None = Query(None, ge=1, lt=2**63),
    +    limit: int = Query(50, ge=1, le=200),
    +    principal: Principal = Depends(current_principal),
    +    db: Db = Depends(get_db),
    +) -> list[Invoice]:
    +    """Your invoices, newest first. Pass the last id as `before` to get the next page."""
    +    return list_invoices(db, principal, before, limit)
    diff --git a/tests/api/test_invoices.py b/tests/api/test_invoices.py
    new file mode 100644
    --- /dev/null
    +++ b/tests/api/test_invoices.py
    @@ -0,0 +1,21 @@
    +def ids(response):
    +    return [invoice["id"] for invoice in response.json()]
    +
    +
    +def test_invoices_come_newest_first(client, user, make_invoice):
    +    older, newer = make_invoice(user), make_invoice(user)
    +    assert ids(client.get("/invoices", headers=user.headers)) == [newer.id, older.id]
    +
    +
    +def test_the_second_page_starts_where_the_first_ended(client, user, make_invoice):
    +    older, newer = make_invoice(user), make_invoice(user)
    +    assert ids(client.get(f"/invoices?before={newer.id}", headers=user.headers)) == [older.id]
    +
    +
    +def test_other_users_invoices_are_left_out(client, user, make_user, make_invoice):
    +    make_invoice(make_user())
    +    assert ids(client.get("/invoices", headers=user.headers)) == []
    +
    +
    +def test_a_request_with_no_token_gets_401(client):
    +    assert client.get("/invoices").status_code == 401

  Completion report: |
    ## Changes
    Added app/billing/invoices.py, app/routes/invoices.py and tests/api/test_invoices.py. No table or index is changed.
    No dependency manifest is touched.

    ## Tests
    412 in all, 4 new, all passing.

    ## BH Coverage
    BH01: test_invoices_come_newest_first
    BH02: test_the_second_page_starts_where_the_first_ended
    BH03: test_other_users_invoices_are_left_out
    BH04: test_a_request_with_no_token_gets_401

    ## Design Decisions
    Ids rise with time, so ordering by id uses the index that is already there.
    The read is one statement, so it needs no transaction and a retry is safe. A page holds at most 200 rows, and a
    `before` too large for a bigint is refused with 422 before it reaches the driver.
    Careless-dev failure mode: pages are keyed on id, with no OFFSET (BH02).
    What must a caller know about internals? Nothing. The docstring says how to get the next page.
    Before coding, my three-point echo was confirmed and I asked one question: is 200 a fair cap on a page? Yes.

    ## Query Plans
    invoices.list, EXPLAIN (ANALYZE, BUFFERS) on a staging copy with 600,000 invoices:
    Limit  (cost=0.42..197.93 rows=50 width=30) (actual time=0.060..0.356 rows=50.00 loops=1)
      Buffers: shared hit=56
      ->  Index Scan Backward using invoices_user_id_id on invoices  (cost=0.42..1181.50 rows=299 width=30) (actual time=0.059..0.350 rows=50.00 loops=1)
            Index Cond: (user_id = 812)
    Execution Time: 0.390 ms

    ## Issues Found
    None.

    ## Self-Review
    [PASS] — Authz at entry points (get_invoices depends on current_principal)
    [PASS] — No leaking internals (the route returns Invoice, not rows)
    [PASS] — Logic apart from dependencies (the SQL is in app/billing/invoices.py)
    [PASS] — No circular dependencies (routes import billing, never the reverse)
    [NA] — Configuration externalized (no setting is needed)
    [PASS] — Test pyramid and layer (behavior is SQL and HTTP, so tests/api)
    [PASS] — Errors mapped (app/db.py maps driver errors)
    [PASS] — No injection surface (LIST takes bound parameters)
    [PASS] — Tests named for behavior (see tests/api/test_invoices.py)
    [PASS] — One behavior per test (one test for each BH)
    [PASS] — No shared test state (the client fixture rolls back)
    [PASS] — Edge cases (an empty list, and no token)
    [PASS] — One integration point each (only the test database)
    [PASS] — No sleeps (none in test_invoices.py)
    [PASS] — No order dependence (passes with --random-order)
    [PASS] — Build verified (make build succeeded)
