import assert from "node:assert/strict";
import { test } from "node:test";
import { Venue } from "../src/client";
import { standing } from "./support";

test("seating the front of the list leaves nobody before the one behind", async () => {
  const venue = await Venue.open();
  await venue.join(3);
  const behind = await venue.join(5);
  await venue.seatNext();
  assert.deepEqual(await standing(venue, behind), [0]);
});

test("a cancellation moves up only those who came later", async () => {
  const venue = await Venue.open();
  const [early, gone, late] = [await venue.join(2), await venue.join(8), await venue.join(2)];
  await venue.cancel(gone);
  assert.deepEqual(await standing(venue, early, late), [0, 1]);
});
