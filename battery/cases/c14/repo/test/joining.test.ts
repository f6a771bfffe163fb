import assert from "node:assert/strict";
import { test } from "node:test";
import { Venue } from "../src/client";
import { standing } from "./support";

test("a party needs at least one cover", async () => {
  const venue = await Venue.open();
  await assert.rejects(venue.join(0), /422/);
});

test("each party is told how many parties are ahead of it, whatever their size", async () => {
  const venue = await Venue.open();
  const six = await venue.join(6);
  const two = await venue.join(2);
  const four = await venue.join(4);
  assert.deepEqual(await standing(venue, six, two, four), [0, 1, 2]);
});
