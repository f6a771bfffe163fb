import { BookingError, Code } from "./errors";

export interface Row {
  length: number;
  occupied: Set<number>;
}

export function checkSelection(row: Row, wanted: number[]): void {
  for (const seat of wanted) {
    if (seat < 1 || seat > row.length) throw new BookingError(Code.NoSuchSeat);
    if (row.occupied.has(seat)) throw new BookingError(Code.SeatTaken);
  }
  const after = new Set([...row.occupied, ...wanted]);
  for (const seat of wanted) {
    for (const step of [-1, 1]) {
      if (!after.has(seat + step) && after.has(seat + 2 * step)) {
        throw new BookingError(Code.OrphanSeat);
      }
    }
  }
}
