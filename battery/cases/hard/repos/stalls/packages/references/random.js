import { randomInt } from "node:crypto";

export const pick = (alphabet, count) => Array.from({ length: count }, () => alphabet[randomInt(alphabet.length)]).join("");
