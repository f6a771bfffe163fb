const LIFE = 8 * 60 * 1000;

export const endsAt = (hold) => hold.placedAt + LIFE;

export const span = (hold, now) => Math.max(0, Math.floor((endsAt(hold) - now) / 1000));
