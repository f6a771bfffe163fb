# Open models that run in process. They show the workflow, and are too small to gate on.
provider: local
tiers:
  sonnet: HuggingFaceTB/SmolLM2-360M-Instruct
  haiku: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 400
timeout: 900
ab_test:
  definitions: [cases.md]
