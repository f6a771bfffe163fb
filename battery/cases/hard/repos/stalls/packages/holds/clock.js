const LIFE = 15 * 60 * 1000;

export const endsAt = (hold) => hold.placedAt + LIFE;

// hold_ttl: how many minutes a hold lasts in all.
export const span = () => LIFE / 60_000;
