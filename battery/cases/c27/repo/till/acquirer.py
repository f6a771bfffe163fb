import json
from urllib.request import Request, urlopen

BASE = "https://acquirer.example.com"


class AcquirerError(Exception):
    def __init__(self, code):
        super().__init__(code)
        self.code = code


def capture(authorisation, cents):
    body = json.dumps({"authorisation": authorisation, "amount": cents}).encode()
    with urlopen(Request(f"{BASE}/captures", data=body), timeout=30) as reply:
        result = json.load(reply)
    if result["code"] != "OK":
        raise AcquirerError(result["code"])
    return result["receipt"]
