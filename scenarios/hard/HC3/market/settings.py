import os

SMALL_MODEL = os.environ.get("SMALL_MODEL", "claude-haiku-4-5")
LARGE_MODEL = os.environ.get("LARGE_MODEL", "claude-sonnet-4-5")
LISTING_MAX_CHARS = 3000  # the listing form accepts no more
