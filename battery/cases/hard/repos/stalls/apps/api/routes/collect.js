const MACHINES = "https://machines.example.com/print";

export async function collect(body) {
  const reply = await fetch(MACHINES, { method: "POST", body: JSON.stringify(body) });
  return { status: reply.status, body: await reply.json() };
}
