from parcelpost.faults import printing

LABELS = {}
NOT_READY = {"queued": printing.LabelPending, "held": printing.LabelPendingReview, "void": printing.LabelVoided}


def fetch(number):
    label = LABELS[number]
    if label["state"] in NOT_READY:
        raise NOT_READY[label["state"]]
    return label["pdf"]
