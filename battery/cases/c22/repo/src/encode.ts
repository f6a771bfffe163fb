export enum Audience {
  Anyone,
  Private,
}

export type View<T> = Record<string, [keyof T, Audience]>;

const SHOWN = 3;

function veil(text: string): string {
  return text.slice(-SHOWN).padStart(text.length, "*");
}

export function encode<T>(source: T, view: View<T>): Record<string, unknown> {
  const out: Record<string, unknown> = {};
  for (const [name, [key, audience]] of Object.entries(view)) {
    out[name] = audience === Audience.Private ? veil(String(source[key])) : source[key];
  }
  return out;
}
