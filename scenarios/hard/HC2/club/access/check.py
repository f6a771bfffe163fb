from fnmatch import fnmatchcase

from club.access.grants import GRANTS
from club.domain import Forbidden


def require(principal, action):
    if not any(fnmatchcase(action, grant) for grant in GRANTS.get(principal.role, ())):
        raise Forbidden(f"Your role may not do this ({action}). Ask the club's secretary.")
