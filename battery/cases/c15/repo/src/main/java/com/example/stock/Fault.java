package com.example.stock;

public enum Fault {
    /** No bin has that label. */
    BIN_UNKNOWN(404, false),

    /** Quality control has closed the bin; only a supervisor can open it again. */
    BIN_QUARANTINED(423, false),

    /** Another movement is being written. Nothing was changed, so the same request can be sent again. */
    BIN_LOCKED(423, true),

    /** The bin holds fewer units than the pick asks for. */
    SHORT_PICK(422, false);

    final int status;
    final boolean retryable;

    Fault(int status, boolean retryable) {
        this.status = status;
        this.retryable = retryable;
    }
}
