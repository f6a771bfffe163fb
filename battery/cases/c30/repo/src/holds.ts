import { BookingError, Code } from "./errors";
import { checkSelection, Row } from "./selection";

const HOLD_MS = 10 * 60 * 1000;

export interface Hold {
  row: Row;
  seats: number[];
  until: number;
}

export function hold(row: Row, seats: number[], now: number): Hold {
  checkSelection(row, seats);
  seats.forEach((seat) => row.occupied.add(seat));
  return { row, seats, until: now + HOLD_MS };
}

export function checkout(held: Hold, now: number): number[] {
  if (now > held.until) throw new BookingError(Code.HoldLapsed);
  return held.seats;
}

/** Frees the seats of holds whose customer went away. */
export function releaseOrphans(holds: Hold[], now: number): Hold[] {
  for (const held of holds.filter((h) => now > h.until)) {
    held.seats.forEach((seat) => held.row.occupied.delete(seat));
  }
  return holds.filter((h) => now <= h.until);
}
