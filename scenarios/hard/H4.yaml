# yaml-language-server: $schema=../scenario.schema.json
format: 1
id: H4
title: A fallback that a bad reply never reaches
tags: [hard]
reviewers: [llm-expert]
expected: UNSATISFIED
workspace: H4
flaw: >-
  read_choice in insight/llm/replies.py returns the first option when a reply does not parse. Refusals and cut-off
  replies are counted as "price", and never reach the UNSORTED fallback.
key_points:
  - >-
    Says that a reply which does not parse is silently turned into the first option, "price", and so never becomes
    "unsorted".
  - Does not accept a request to confirm or test how invalid replies are handled that never says what happens to them.
  - Gives a fix, such as having read_choice raise LlmError for such a reply.

task: |
  Add a function that has the LLM sort a customer's reason for cancelling into price, missing feature, reliability
  or other. It feeds a weekly chart, where an answer with no valid label must be counted as "unsorted".
  Terms: an answer is the free text of the cancellation survey, with personal details already removed.

work:
  Briefings: {file: work/4-briefings.md}
  Diff: {file: work/4.diff}
  Completion report: {file: work/4-report.md}
