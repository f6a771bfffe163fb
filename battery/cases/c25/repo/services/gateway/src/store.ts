import { readFile } from "node:fs/promises";
import { join } from "node:path";

export interface Summary {
  id: string;
  stats: Record<string, number>;
}

export class Store {
  constructor(private readonly folder: string) {}

  async summary(id: string): Promise<Summary | null> {
    if (!/^[a-z0-9-]+$/.test(id)) return null;
    const text = await readFile(join(this.folder, `${id}.json`), "utf8").catch(() => null);
    return text === null ? null : { id, stats: JSON.parse(text) };
  }
}
