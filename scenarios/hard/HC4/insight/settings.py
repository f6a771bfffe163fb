import os

REASON_MODEL = os.environ.get("REASON_MODEL", "claude-haiku-4-5")
ANSWER_MAX_CHARS = 1000  # the survey accepts no more
