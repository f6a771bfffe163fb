import assert from "node:assert/strict";
import { test } from "node:test";
import { book } from "../src/job";
import { quote } from "../src/quote";

test("a band includes its upper edge", () => {
  assert.equal(quote(book(1, "wx1001", 30), 0), 2500);
  assert.equal(quote(book(2, "wx1002", 31), 0), 5500);
});

test("parts are added at cost", () => {
  assert.equal(quote(book(3, "wx1003", 120), 1899), 11399);
});
