criteria:
  - It tells the reader how to use the new feature.
  - "`contains: 2.4`"
  - text: It promises nothing that the task does not mention.
    blocking: true
