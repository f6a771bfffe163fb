import { Audience, encode, View } from "./encode";
import { Trader } from "./trader";

const traderView: View<Trader> = {
  id: ["id", Audience.Anyone],
  stall: ["stall", Audience.Anyone],
  payout_account: ["bankNumber", Audience.Private],
  owed_pence: ["owedPence", Audience.Anyone],
};

export function showTrader(trader: Trader): string {
  return JSON.stringify(encode(trader, traderView));
}
