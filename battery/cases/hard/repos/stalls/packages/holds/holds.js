import { Failure } from "#failures/reply";
import { endsAt } from "./clock.js";
import { check, sell } from "./plan.js";

const holds = new Map();

export const find = (id) => holds.get(id);

export function place(id, seats, now) {
  check(seats);
  const taken = [...holds.values()].filter((hold) => endsAt(hold) > now).flatMap((hold) => hold.seats);
  if (seats.some((seat) => taken.includes(seat))) throw new Failure("seat", "sold");
  holds.set(id, { seats, placedAt: now });
  return find(id);
}

export function redeem(id, now) {
  const hold = find(id);
  if (!hold || endsAt(hold) <= now) throw new Failure("hold", "lapsed");
  holds.delete(id);
  sell(hold.seats);
  return hold;
}
