from parcelpost.faults.base import Final, Passing


class Queued(Passing):
    status = 409


class LabelPendingReview(Final):
    pass


class LabelPending(Queued):
    pass


class LabelVoided(Final):
    status = 410
