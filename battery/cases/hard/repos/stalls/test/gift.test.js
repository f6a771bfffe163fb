import assert from "node:assert";
import test from "node:test";
import { next } from "#codes/gift";

test("a gift_ref has two groups of digits", () => assert.match(next(), /^GC-\d{4}-\d{4}$/));
