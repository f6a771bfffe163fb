import { WAIT_SECONDS } from "./waits.js";

export class Failure extends Error {
  constructor(thing, state) {
    super(`${thing} ${state}`);
    Object.assign(this, { thing, state });
  }
}

export function toReply({ thing, state }) {
  const wait = WAIT_SECONDS[thing]?.[state];
  const code = `${thing}_${state}`.toUpperCase();
  return { status: 409, body: { code, retry: wait !== undefined, retry_after: wait } };
}
