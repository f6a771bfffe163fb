import { NoEncoder, OverLength, ProbeFailed } from "./failures";

const MAX_SECONDS = 6 * 3600;

export interface Encoders {
  free(): number;
  probe(url: string): Promise<{ seconds: number } | null>;
  start(url: string): Promise<string>;
}

export async function submit(url: string, encoders: Encoders): Promise<string> {
  if (encoders.free() === 0) throw new NoEncoder();
  const media = await encoders.probe(url);
  if (media === null) throw new ProbeFailed();
  if (media.seconds > MAX_SECONDS) throw new OverLength();
  return encoders.start(url);
}
