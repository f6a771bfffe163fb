import { Store, Summary } from "./store";

const stat = (key: string) => (summary: Summary) => Math.round(summary.stats[key]);

export const resolvers = {
  Query: {
    route: (_: unknown, args: { id: string }, store: Store) => store.summary(args.id),
  },
  Route: {
    length: stat("dist"),
    climb: stat("vert"),
    summit: stat("top"),
  },
};
