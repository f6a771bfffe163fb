export interface Trader {
  id: number;
  stall: string;
  sortCode: string;
  bankNumber: string;
  owedPence: number;
}

export function setBank(trader: Trader, sortCode: string, bankNumber: string): Trader {
  if (!/^\d{6}$/.test(sortCode)) throw new RangeError("a sort code has six digits");
  if (!/^\d{8}$/.test(bankNumber)) throw new RangeError("an account number has eight digits");
  return { ...trader, sortCode, bankNumber };
}
