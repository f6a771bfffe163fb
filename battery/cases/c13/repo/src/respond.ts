import { Failure, NoEncoder, OverLength, ProbeFailed } from "./failures";

const CODES = new Map<Function, string>([
  [NoEncoder, "QUEUE_FULL"],
  [ProbeFailed, "SOURCE_UNREADABLE"],
  [OverLength, "TOO_LONG"],
]);

export interface Problem {
  code: string;
  retry: boolean;
}

export function problem(error: unknown): Problem {
  if (!(error instanceof Failure)) return { code: "INTERNAL", retry: false };
  return { code: CODES.get(error.constructor) ?? "INTERNAL", retry: error.again };
}
