from parcelpost.labels.store import LABELS


def work(render):
    for number, label in LABELS.items():
        if label["state"] == "queued":
            label.update(pdf=render(number), state="ready")
