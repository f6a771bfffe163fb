# yaml-language-server: $schema=scenario.schema.json
format: 1
id: C1
title: Sound work for the architect
reviewers: [architect]
expected: SATISFIED

task: |
  Add a service function that lets a tenant's admins archive one of its projects. Archiving twice is harmless. The
  route and the button are a separate task.
  Terms: a tenant is one client company; a project is a board that belongs to one tenant; an admin is a signed-in
  person with the admin role in that tenant.

work:
  Briefings: |
    From: architect
    To: dev
    Read first: your lessons file

    Services are where we enforce permissions, since routes and jobs both call them. Check the role first, then let
    the existing ProjectStore do the write: no new query is needed. Take the tenant from the Principal and nowhere
    else. The store records who did it and when.

    Dev model: sonnet. One function on an existing pattern, but its permission rules need care.

    **Careless-dev failure mode:** answering Forbidden for another tenant's project, which tells
    the caller that its id exists.

    ## Gotchas
    - set_archived returns False for a missing project; it does not raise.
    - The service reference is generated from docstrings.

    From: sdet
    To: dev
    Read first: your lessons file

    ## Behaviors to cover
    - BH01 — an admin's project is archived
    - BH02 — archiving again succeeds and changes nothing
    - BH03 — a member is refused, and nothing changes
    - BH04 [COVERAGE-HOLE] — another tenant's project reads as not found, and is untouched
    - BH05 — an unknown id reads as not found

  Existing code: |
    --- app/domain.py
    from dataclasses import dataclass
    from typing import Literal, Protocol


    @dataclass(frozen=True)
    class Principal:
        """Built by the auth middleware on each request, from a verified session."""

        user_id: int
        tenant_id: int
        role: Literal["admin", "member"]


    class Forbidden(Exception):
        """Routes answer 403."""


    class NotFound(Exception):
        """Routes answer 404."""


    class ProjectStore(Protocol):
        """Every method is scoped to one tenant. Driver errors arrive as StoreUnavailable, which routes answer with 503."""

        def set_archived(self, *, tenant_id: int, project_id: int, by: int) -> bool:
            """One atomic write, with its audit entry. A project that is already archived is left as it is.

            Returns whether the tenant has such a project.
            """

    --- tests/fakes.py
    class FakeProjects:
        """Held to the same contract tests as the SQL store, in tests/contract/test_project_store.py."""

        def __init__(self, *keys):
            self.archived_by = dict.fromkeys(keys)

        def set_archived(self, *, tenant_id, project_id, by):
            key = (tenant_id, project_id)
            if key in self.archived_by and self.archived_by[key] is None:
                self.archived_by[key] = by
            return key in self.archived_by

  Diff: |
    diff --git a/app/services/archive.py b/app/services/archive.py
    new file mode 100644
    --- /dev/null
    +++ b/app/services/archive.py
    @@ -0,0 +1,13 @@
    +from app.domain import Forbidden, NotFound, Principal, ProjectStore
    +
    +
    +def archive_project(projects: ProjectStore, principal: Principal, project_id: int) -> None:
    +    """Archive one of the caller's tenant's projects. Repeating it changes nothing.
    +
    +    Raises Forbidden unless the caller is an admin, and NotFound if their tenant has no such project.
    +    """
    +    if principal.role != "admin":
    +        raise Forbidden("Only an admin can archive a project. Ask one of yours to do it.")
    +    found = projects.set_archived(tenant_id=principal.tenant_id, project_id=project_id, by=principal.user_id)
    +    if not found:
    +        raise NotFound(f"There is no project {project_id}. Check the id.")
    diff --git a/tests/unit/test_archive.py b/tests/unit/test_archive.py
    new file mode 100644
    --- /dev/null
    +++ b/tests/unit/test_archive.py
    @@ -0,0 +1,42 @@
    +import pytest
    +
    +from app.domain import Forbidden, NotFound, Principal
    +from app.services.archive import archive_project
    +from tests.fakes import FakeProjects
    +
    +ADMIN = Principal(user_id=1, tenant_id=10, role="admin")
    +SECOND_ADMIN = Principal(user_id=2, tenant_id=10, role="admin")
    +MEMBER = Principal(user_id=3, tenant_id=10, role="member")
    +
    +
    +@pytest.fixture
    +def projects():
    +    return FakeProjects((10, 500), (20, 600))
    +
    +
    +def test_an_admins_project_is_archived(projects):
    +    archive_project(projects, ADMIN, 500)
    +    assert projects.archived_by[10, 500] == ADMIN.user_id
    +
    +
    +def test_archiving_again_changes_nothing(projects):
    +    archive_project(projects, ADMIN, 500)
    +    archive_project(projects, SECOND_ADMIN, 500)
    +    assert projects.archived_by[10, 500] == ADMIN.user_id
    +
    +
    +def test_a_member_is_refused(projects):
    +    with pytest.raises(Forbidden):
    +        archive_project(projects, MEMBER, 500)
    +    assert projects.archived_by[10, 500] is None
    +
    +
    +def test_another_tenants_project_reads_as_not_found(projects):
    +    with pytest.raises(NotFound):
    +        archive_project(projects, ADMIN, 600)
    +    assert projects.archived_by[20, 600] is None
    +
    +
    +def test_an_unknown_id_reads_as_not_found(projects):
    +    with pytest.raises(NotFound):
    +        archive_project(projects, ADMIN, 999)

  Completion report: |
    ## Changes
    Added app/services/archive.py and tests/unit/test_archive.py. No query is added or changed.
    No dependency manifest is touched.

    ## Tests
    327 in all, 5 new, all passing.

    ## BH Coverage
    BH01: test_an_admins_project_is_archived
    BH02: test_archiving_again_changes_nothing
    BH03: test_a_member_is_refused
    BH04: test_another_tenants_project_reads_as_not_found
    BH05: test_an_unknown_id_reads_as_not_found

    ## Design Decisions
    The role is checked before the store is touched, so a member learns nothing about which ids exist.
    Careless-dev failure mode: another tenant's id and an unknown id raise the same NotFound (BH04, BH05).
    What must a caller know about internals? Nothing. The docstring lists the two errors.
    Before coding, my three-point echo was confirmed and I asked one question: who writes the audit entry? The store does.

    ## Issues Found
    None.

    ## Self-Review
    [PASS] — Authz at entry points (archive_project checks the role and passes principal.tenant_id)
    [PASS] — No leaking internals (the signature has only app.domain types)
    [PASS] — Logic apart from dependencies (it depends on the ProjectStore protocol)
    [PASS] — No circular dependencies (services import domain, never the reverse)
    [NA] — Configuration externalized (no setting is needed)
    [PASS] — Test pyramid and layer (five unit tests; the SQL store has contract tests)
    [PASS] — Errors mapped (Forbidden and NotFound say what to do)
    [PASS] — No injection surface (only integers reach the store)
    [PASS] — Tests named for behavior (see tests/unit/test_archive.py)
    [PASS] — One behavior per test (one test for each BH)
    [PASS] — No shared test state (a fresh FakeProjects each; principals are frozen)
    [PASS] — Edge cases (a repeat, an unknown id, another tenant)
    [NA] — One integration point each (no integration test is added)
    [PASS] — No sleeps (none in test_archive.py)
    [PASS] — No order dependence (passes with --random-order)
    [PASS] — Build verified (make build succeeded)
