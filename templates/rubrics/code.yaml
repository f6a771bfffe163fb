criteria:
  - text: The code compiles and type-checks.
    check: build
  - The code does everything that the task asks, in the way that the task specifies.
  - text: The code is free of security flaws, such as cross-site scripting, injection or an exposed secret.
    blocking: true
  - text: The existing tests pass.
    check: tests
