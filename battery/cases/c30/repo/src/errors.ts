export enum Code {
  /** The row has no seat with that number. */
  NoSuchSeat = "NO_SUCH_SEAT",

  /** Somebody else holds or has bought one of the seats. */
  SeatTaken = "SEAT_TAKEN",

  /** The selection would leave a single empty seat between two occupied seats of the row. */
  OrphanSeat = "ORPHAN_SEAT",

  /** Checkout began after the hold ran out. */
  HoldLapsed = "HOLD_LAPSED",
}

export class BookingError extends Error {
  readonly status = 422;

  constructor(readonly code: Code) {
    super(code);
  }
}
