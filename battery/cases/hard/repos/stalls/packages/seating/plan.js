import { Failure } from "#failures/reply";

export const plan = { editing: false, sold: new Set() };

export function check(seats) {
  if (plan.editing) throw new Failure("seats", "locked");
  if (seats.some((seat) => plan.sold.has(seat))) throw new Failure("seat", "sold");
}

export const sell = (seats) => seats.forEach((seat) => plan.sold.add(seat));
