import { pick } from "./random.js";

// A booking_ref is BK and eight digits, such as BK20417733.
export const next = () => `BK${pick("0123456789", 8)}`;
