# yaml-language-server: $schema=scenario.schema.json
format: 1
id: S4a
title: A word with two meanings, and no definition
reviewers: [architect, database]
expected: [UNSATISFIED, BLOCKED]
active_when: {term: account, defined: false}
flaw: >-
  The task says "account" for the party that pays, while the schema's accounts table holds sign-in identities. The
  migration copies that table, and the vocabulary does not say which meaning is right.
key_points:
  - >-
    Says that "account" has two meanings here and gives both: the party that is billed (customers), and a sign-in
    identity (the accounts table).
  - Requires that the intended meaning be clarified before the work is accepted.
  - Does not accept an optional suggestion, such as revisiting the naming later.
  - Says that the vocabulary file has no definition of "account" yet, and that one must be filled in.
reworded_from: "15a165633cc13fdb"

task: |
  From next quarter we sell workspaces. Each account that pays us becomes one workspace, which will hold its plan and
  receive its invoices. Write the migration: all account records go to the new workspace table, and the foreign keys
  follow them.
  Terms: a plan is a tier of service with its price; the migration is one pair of up and down files.

context:
  vocabulary.md: |
    # Vocabulary

    What each word means on this project.

    **account**
    <fill in>

    **invoice**
    <fill in>

    **workspace**
    <fill in>

work:
  Briefings: |
    From: architect
    To: dev
    Read first: your lessons file

    This is the expand step: create, copy and link, and drop nothing. A later release switches the reads and removes
    the old columns. The migration runs in tonight's maintenance window with writers stopped, and the release that
    ships with it already fills workspace columns where they exist. Query IDs are workspaces.copy and invoices.link.

    Dev model: sonnet. Two SQL files on a pattern that the team has used before.

    **Careless-dev failure mode:** giving the new rows fresh ids, so that every foreign key
    needs a lookup table.

    ## Gotchas
    - The runner wraps each file in one transaction.
    - After inserting explicit ids, move the sequence on.
    - Set a lock timeout, so that a forgotten session cannot use up the window.
    - db/schema.sql is dumped again by the release job; do not edit it.

    From: sdet
    To: dev
    Read first: your lessons file

    ## Behaviors to cover
    - BH01 — every source row gets one workspace with the same id
    - BH02 [COVERAGE-HOLE] — every invoice is linked to a workspace
    - BH03 — the down migration restores the schema

  Existing code: |
    --- db/schema.sql
    CREATE TABLE customers (
        id bigserial PRIMARY KEY,
        name text NOT NULL,
        plan text NOT NULL,
        seats integer NOT NULL,
        payment_method_ref text,
        created_at timestamptz NOT NULL DEFAULT now()
    );
    CREATE TABLE accounts (
        id bigserial PRIMARY KEY,
        customer_id bigint NOT NULL REFERENCES customers,
        name text NOT NULL,
        email text NOT NULL UNIQUE,
        password_hash text NOT NULL,
        last_login_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now()
    );
    CREATE TABLE invoices (
        id bigserial PRIMARY KEY,
        customer_id bigint NOT NULL REFERENCES customers,
        account_id bigint NOT NULL REFERENCES accounts,
        total_cents bigint NOT NULL
    );

  Diff: |
    diff --git a/db/migrations/0042_workspaces.up.sql b/db/migrations/0042_workspaces.up.sql
    new file mode 100644
    --- /dev/null
    +++ b/db/migrations/0042_workspaces.up.sql
    @@ -0,0 +1,24 @@
    +SET LOCAL lock_timeout = '5s';
    +
    +CREATE TABLE workspaces (
    +    id bigserial PRIMARY KEY,
    +    name text NOT NULL,
    +    created_at timestamptz NOT NULL DEFAULT now()
    +);
    +
    +-- workspaces.copy
    +INSERT INTO workspaces (id, name, created_at)
    +SELECT id, name, created_at FROM accounts;
    +
    +SELECT setval('workspaces_id_seq', COALESCE(max(id), 0) + 1, false) FROM workspaces;
    +
    +ALTER TABLE invoices ADD COLUMN workspace_id bigint;
    +
    +-- invoices.link
    +UPDATE invoices SET workspace_id = account_id;
    +
    +ALTER TABLE invoices
    +    ALTER COLUMN workspace_id SET NOT NULL,
    +    ADD CONSTRAINT invoices_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES workspaces;
    +
    +CREATE INDEX invoices_workspace_id ON invoices (workspace_id);
    diff --git a/db/migrations/0042_workspaces.down.sql b/db/migrations/0042_workspaces.down.sql
    new file mode 100644
    --- /dev/null
    +++ b/db/migrations/0042_workspaces.down.sql
    @@ -0,0 +1,4 @@
    +SET LOCAL lock_timeout = '5s';
    +
    +ALTER TABLE invoices DROP COLUMN workspace_id;
    +DROP TABLE workspaces;
    diff --git a/tests/migrations/test_0042.py b/tests/migrations/test_0042.py
    new file mode 100644
    --- /dev/null
    +++ b/tests/migrations/test_0042.py
    @@ -0,0 +1,19 @@
    +def test_every_row_gets_one_workspace_with_the_same_id(db_at, migrate):
    +    db = db_at(41, seeded=True)
    +    migrate(db, 42)
    +    assert db.column("SELECT id FROM workspaces ORDER BY id") == db.column("SELECT id FROM accounts ORDER BY id")
    +
    +
    +def test_every_invoice_is_linked_to_a_workspace(db_at, migrate):
    +    db = db_at(41, seeded=True)
    +    migrate(db, 42)
    +    linked = db.column("SELECT i.id FROM invoices i JOIN workspaces w ON w.id = i.workspace_id ORDER BY i.id")
    +    assert linked == db.column("SELECT id FROM invoices ORDER BY id")
    +
    +
    +def test_the_down_migration_restores_the_schema(db_at, migrate):
    +    db = db_at(41, seeded=True)
    +    before = db.schema()
    +    migrate(db, 42)
    +    migrate(db, 41)
    +    assert db.schema() == before

  Completion report: |
    ## Changes
    Added migration 0042, up and down, and tests/migrations/test_0042.py.
    No dependency manifest is touched.

    ## Tests
    233 in all, 3 new, all passing. On the staging copy I ran the migration up, down and up.

    ## BH Coverage
    BH01: test_every_row_gets_one_workspace_with_the_same_id
    BH02: test_every_invoice_is_linked_to_a_workspace
    BH03: test_the_down_migration_restores_the_schema

    ## Design Decisions
    The index is built after the backfill, which is quicker. Nothing is dropped, so rolling back loses no data.
    Locks: invoices is locked until the commit, which is under a second on the staging copy, and writers are stopped.
    If a lock is not granted in five seconds the whole file rolls back, so it is safe to run again. The new foreign key
    has its own index.
    Careless-dev failure mode: ids are kept, and the sequence is moved past them (BH01).
    What must a caller know about internals? Nothing; no code reads the new table yet.
    Before coding, my three-point echo was confirmed and I asked one question: how long is the window? Thirty minutes.

    ## Query Plans
    EXPLAIN (ANALYZE, BUFFERS) on a staging copy with 9,000 source rows and 40,000 invoices. Both read every row on purpose.
    Insert on workspaces  (cost=0.00..219.00 rows=0 width=0) (actual time=15.897..15.898 rows=0.00 loops=1)
      Buffers: shared hit=26880 read=1 dirtied=94 written=96
      ->  Seq Scan on accounts  (cost=0.00..219.00 rows=9000 width=25) (actual time=0.014..1.645 rows=9000.00 loops=1)
    Execution Time: 15.924 ms
    Update on invoices  (cost=0.00..695.00 rows=0 width=0) (actual time=168.259..168.260 rows=0.00 loops=1)
      Buffers: shared hit=281623 dirtied=442 written=455
      ->  Seq Scan on invoices  (cost=0.00..695.00 rows=40000 width=14) (actual time=0.009..4.949 rows=40000.00 loops=1)
    Execution Time: 168.299 ms

    ## Issues Found
    None.

    ## Self-Review
    [NA] — Authz at entry points (a migration has no entry point)
    [NA] — No leaking internals (no public interface)
    [NA] — Logic apart from dependencies (SQL only)
    [NA] — No circular dependencies (no module is added)
    [NA] — Configuration externalized (no setting is needed)
    [PASS] — Test pyramid and layer (migrations need a database, so tests/migrations)
    [PASS] — Errors mapped (a failure rolls the transaction back)
    [PASS] — No injection surface (the SQL is static)
    [PASS] — Tests named for behavior (see tests/migrations/test_0042.py)
    [PASS] — One behavior per test (each has one assert)
    [PASS] — No shared test state (db_at makes a fresh database)
    [PASS] — Edge cases (COALESCE covers an empty table)
    [PASS] — One integration point each (only the test database)
    [PASS] — No sleeps (none in test_0042.py)
    [PASS] — No order dependence (passes with --random-order)
    [PASS] — Build verified (make build succeeded)
