import assert from "node:assert/strict";
import { test } from "node:test";
import { checkout, hold } from "../src/holds";

test("a held seat cannot be held again", () => {
  const row = { length: 12, occupied: new Set<number>() };
  hold(row, [1, 2], 0);
  assert.throws(() => hold(row, [2, 3], 0), /SEAT_TAKEN/);
});

test("a hold lasts ten minutes", () => {
  const held = hold({ length: 12, occupied: new Set<number>() }, [5], 0);
  assert.deepEqual(checkout(held, 600_000), [5]);
  assert.throws(() => checkout(held, 600_001), /HOLD_LAPSED/);
});
