export const WAIT_SECONDS = {
  seat: { locked: 30 },
  seats: { locked: 60 },
  print: { busy: 10 },
};
