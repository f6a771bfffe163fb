import { Failure } from "#failures/reply";

const waiting = [];

export function enqueue(poster) {
  if (waiting.length >= 20) throw new Failure("print", "busy");
  waiting.push(poster);
}
