const price = (seat) => (/^[A-C]/.test(seat) ? 750 : 1100);

export const total = (seats) => seats.reduce((sum, seat) => sum + price(seat), 0);
