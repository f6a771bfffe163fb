from parcelpost.faults.base import Fault
from parcelpost.web import collections, labels, quotes, tracking
from parcelpost.web.problems import problem

ROUTES = {
    "quotes": quotes.create,
    "collections": collections.show,
    "labels": labels.show,
    "tracking": tracking.show,
}


def handle(path, body):
    name, _, key = path.strip("/").partition("/")
    try:
        return 200, ROUTES[name](key, body)
    except Fault as fault:
        return fault.status, problem(fault)
