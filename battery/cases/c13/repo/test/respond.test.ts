import assert from "node:assert/strict";
import { test } from "node:test";
import { NoEncoder } from "../src/failures";
import { problem } from "../src/respond";

test("a full queue invites another attempt", () => {
  assert.deepEqual(problem(new NoEncoder()), { code: "QUEUE_FULL", retry: true });
});

test("a bug does not leak its message", () => {
  assert.deepEqual(problem(new TypeError("oops")), { code: "INTERNAL", retry: false });
});
