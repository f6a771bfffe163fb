import { format } from "#money/format";

export const report = (sales) => sales.map((sale) => `${sale.booking_no}\t${format(sale.total)}`).join("\n");
