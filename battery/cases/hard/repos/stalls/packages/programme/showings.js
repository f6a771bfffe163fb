export const showings = [];

export const upcoming = (site, now) => showings.filter((each) => each.site === site && each.startsAt > now);
