import { find, place } from "#holds/holds";
import { holdView } from "../views/hold.js";

export const hold = (body, now) => ({ status: 201, body: holdView(place(body.id, body.seats, now), now) });

export const showHold = (body, now) => ({ status: 200, body: holdView(find(body.id), now) });
