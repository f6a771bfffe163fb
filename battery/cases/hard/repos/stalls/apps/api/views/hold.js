import { span } from "#holds/clock";

export const holdView = (hold, now) => ({ seats: hold.seats, hold_ttl: span(hold, now) });
