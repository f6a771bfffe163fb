"""The least that a command driver can be: it cites the first line that holds the name, and always proposes.

An agent would hand $BATTERY_MCP_CONFIG to its MCP client, and standard input to its model. The server
keeps no session, so a plain POST is enough here.
"""

import json
import os
from urllib.request import Request, urlopen


def call(tool, **arguments):
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    with urlopen(Request(os.environ["BATTERY_MCP_URL"], json.dumps(body).encode(), headers)) as response:
        return json.loads(json.load(response)["result"]["content"][0]["text"])


target = json.loads(os.environ["BATTERY_TARGET"])
claims = []
for match in call("search", query=target["name"].split(".")[-1])["matches"][:1]:
    frozen = call("add_evidence", path=match["path"], start=match["line"], end=match["line"])
    claims.append({"statement": match["text"], "evidence": [frozen["id"]]})
value = claims[0]["statement"] if claims and target["attribute"] != "retryable" else "true"
call("submit", outcome="proposed", value=value, claims=claims)
print(json.dumps({"costUsd": 0}))
