import { Trader } from "./trader";

export function bankFile(traders: Trader[]): string {
  return traders
    .filter((trader) => trader.owedPence > 0)
    .map((t) => [t.sortCode, t.bankNumber, (t.owedPence / 100).toFixed(2)].join(","))
    .join("\r\n");
}
