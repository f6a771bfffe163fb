import json
from wsgiref.simple_server import make_server

from parcelpost.web.routes import handle


def app(environ, start):
    size = int(environ.get("CONTENT_LENGTH") or 0)
    status, body = handle(environ["PATH_INFO"], json.loads(environ["wsgi.input"].read(size) or "{}"))
    start(f"{status} -", [("Content-Type", "application/json")])
    return [json.dumps(body).encode()]


if __name__ == "__main__":
    make_server("", 8000, app).serve_forever()
