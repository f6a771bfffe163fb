export const format = (pence) => `GBP ${(pence / 100).toFixed(2)}`;
