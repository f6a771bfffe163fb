import { upcoming } from "#programme/showings";

export const showings = (body, now) => ({ status: 200, body: { showings: upcoming(body.site, now), list_ttl: 300 } });
