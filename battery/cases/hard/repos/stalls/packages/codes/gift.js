import { pick } from "./random.js";

export const next = () => `GC-${pick("0123456789", 4)}-${pick("0123456789", 4)}`;
