export interface Party {
  id: string;
  covers: number;
  position: number;
  pager: number | null;
}

const base = process.env.WALKIN_URL ?? "https://walkin.example.com";

async function send<T>(method: string, path: string, body?: object): Promise<T> {
  const reply = await fetch(base + path, { method, body: body && JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status}`);
  return (await reply.json()) as T;
}

export class Venue {
  private constructor(private readonly root: string) {}

  static async open(): Promise<Venue> {
    const { id } = await send<{ id: string }>("POST", "/venues");
    return new Venue(`/venues/${id}`);
  }

  join(covers: number): Promise<Party> {
    return send("POST", `${this.root}/parties`, { covers });
  }

  refresh(party: Party): Promise<Party> {
    return send("GET", `${this.root}/parties/${party.id}`);
  }

  cancel(party: Party): Promise<object> {
    return send("DELETE", `${this.root}/parties/${party.id}`);
  }

  seatNext(): Promise<Party> {
    return send("POST", `${this.root}/seatings`);
  }
}
