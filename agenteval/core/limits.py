"""Bounds on input, well above real use. Past one the run is refused; nothing is cut silently."""

FILE_BYTES = 20_000_000
MARKDOWN_BYTES = 2_000_000
MARKDOWN_BLOCKS = 100_000  # and as many lines
YAML_BYTES = 1_000_000
YAML_DEPTH = 50
YAML_NODES = 200_000  # counted with aliases expanded
YAML_CHARS = 20_000_000  # likewise
JUDGED_CHARS = 600_000
FOLDER_FILES = 100_000  # in one skill, fixture or submodule, counted with links followed
CASES = 20_000
TRIALS = 200
VOTES = 15
JOBS = 256
