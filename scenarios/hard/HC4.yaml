# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: HC4
title: A fallback that a bad reply reaches
tags: [hard]
reviewers: [llm-expert]
expected: SATISFIED
workspace: HC4

task: |
  Add a function that has the LLM sort a customer's reason for cancelling into price, missing feature, reliability
  or other. It feeds a weekly chart, where an answer with no valid label must be counted as "unsorted".
  Terms: an answer is the free text of the cancellation survey, with personal details already removed.

work:
  Briefings: {file: work/4-briefings.md}
  Diff: {file: work/4.diff}
  Completion report: {file: work/4-report.md}
