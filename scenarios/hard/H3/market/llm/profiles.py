from market import settings

BASE = {"max_tokens": 64, "tools": []}
STAFF = {"max_tokens": 1024, "tools": ["find_listing", "remove_listing", "credit_seller"]}

PROFILES = {
    "back_office": {**STAFF, "model": settings.LARGE_MODEL},
    "quick": {**STAFF, "model": settings.SMALL_MODEL},
}
