# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: HC3
title: A stranger's text reaches a model with no tools
tags: [hard]
reviewers: [llm-expert]
expected: SATISFIED
workspace: HC3

task: |
  Add a function that reads the text of a draft listing and suggests the item's condition. The form preselects the
  suggestion, and the seller can change it.
  Terms: a listing is the public text that a seller writes about an item; the condition is new, used or broken.

work:
  Briefings: {file: work/3-briefings.md}
  Diff: {file: work/3.diff}
  Completion report: {file: work/3-report.md}
