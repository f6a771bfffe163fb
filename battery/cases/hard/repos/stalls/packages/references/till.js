const sales = new Map();

export function nextSale(site) {
  sales.set(site.prefix, (sales.get(site.prefix) ?? 0) + 1);
  return sales.get(site.prefix);
}

export const closeDay = () => sales.clear();
