import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { handle } from "./router.js";

createServer(async (request, response) => {
  const { status, body } = await handle(request.url, await json(request), Date.now());
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(8000);
