import { Party, Venue } from "../src/client";

export async function standing(venue: Venue, ...parties: Party[]): Promise<number[]> {
  const fresh = await Promise.all(parties.map((party) => venue.refresh(party)));
  return fresh.map((party) => party.position);
}
