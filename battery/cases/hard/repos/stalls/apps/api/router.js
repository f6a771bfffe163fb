import { Failure, toReply } from "#failures/reply";
import { book } from "./routes/bookings.js";
import { collect } from "./routes/collect.js";
import { hold, showHold } from "./routes/holds.js";
import { showings } from "./routes/showings.js";

const routes = { "/holds": hold, "/holds/show": showHold, "/bookings": book, "/collect": collect, "/showings": showings };

export async function handle(path, body, now) {
  try {
    return await routes[path](body, now);
  } catch (error) {
    if (error instanceof Failure) return toReply(error);
    throw error;
  }
}
