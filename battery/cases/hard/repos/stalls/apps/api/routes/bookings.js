import { next } from "#codes/booking";
import { nextSale } from "#codes/till";
import { redeem } from "#holds/holds";
import { total } from "#money/prices";
import { site } from "#programme/sites";

export function book(body, now) {
  const where = site(body.site);
  const { seats } = redeem(body.id, now);
  return { status: 201, body: { booking_ref: next(where), booking_no: nextSale(where), total: total(seats) } };
}
