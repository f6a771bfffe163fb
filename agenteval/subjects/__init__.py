"""Running the thing under test.

`prepare` joins a case and a version into a `Subject`. `running` gives it to one of the `runners`, which records a
transcript. Every runner shares `execution`, `user`, `mocks`, `history` and `resuming`.
"""
