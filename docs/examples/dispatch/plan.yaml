worker: haiku

tasks:
  - id: changes
    task: List what changed in this release.
    command: cat changes.txt
    criteria:
      - "`regex: ^Version \\d+\\.\\d+`"
      - "`regex: ^- `"
      - "`not-contains: WIP`"
    waive: [scope]

  - id: note
    task: Write a release note of two sentences for customers. Mention CSV export and the fix to totals.
    needs: [changes]
    criteria:
      - It mentions CSV export.
      - It mentions the fix to totals.
      - It announces nothing that is not in the list of changes. [blocking]

  - id: subject
    task: Write a one-line email subject for the release note. It must contain the word CSV.
    needs: [note]
    criteria:
      - It would make sense as the subject of an email.
      - "`contains: CSV`"
    checks:
      one-line: test "$(wc -l < subject.txt)" -eq 1
    write_to: subject.txt

  - id: help
    task: In one sentence, tell a user that they can export a report as CSV by choosing Export.
    needs: [changes]
    criteria:
      - It is an instruction addressed to the user.
      - It says what the export produces.
      - "`contains: Export`"
