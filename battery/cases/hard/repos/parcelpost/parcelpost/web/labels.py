from parcelpost.labels.store import fetch


def show(number, _):
    return {"number": number, "pdf": fetch(number)}
