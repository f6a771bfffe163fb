import { pick } from "./random.js";

// The cinema's prefix, a dash, and six characters that cannot be mistaken for one another when read aloud.
const ALPHABET = "ACFHKRWXY3479";

export const next = (site) => `${site.prefix}-${pick(ALPHABET, 6)}`;
