import assert from "node:assert";
import test from "node:test";
import { total } from "#money/prices";

test("the front rows cost less", () => assert.equal(total(["A1", "F7"]), 1850));
