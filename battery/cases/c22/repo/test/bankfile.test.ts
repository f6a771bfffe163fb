import assert from "node:assert/strict";
import { test } from "node:test";
import { bankFile } from "../src/bankfile";

const trader = { id: 1, stall: "Cheese", sortCode: "000000", bankNumber: "00000123", owedPence: 4250 };

test("amounts are written in pounds", () => {
  assert.equal(bankFile([trader]), "000000,00000123,42.50");
});

test("a trader who is owed nothing is left out", () => {
  assert.equal(bankFile([{ ...trader, owedPence: 0 }]), "");
});
