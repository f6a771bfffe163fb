import { Job } from "./job";

/** Labour is charged in bands, so that a small overrun does not change the price. */
const PRICE_BANDS = [
  { upToMinutes: 30, pence: 2500 },
  { upToMinutes: 75, pence: 5500 },
  { upToMinutes: Infinity, pence: 9500 },
];

export function quote(job: Job, partsPence: number): number {
  const band = PRICE_BANDS.find((b) => job.labour_minutes <= b.upToMinutes)!;
  return band.pence + partsPence;
}
