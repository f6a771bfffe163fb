package com.example.stock;

import java.util.concurrent.locks.ReentrantLock;

public final class Bin {
    private final ReentrantLock lock = new ReentrantLock();
    private volatile boolean quarantined;
    private int units;

    public void quarantine() {
        quarantined = true;
    }

    public int move(int change) {
        if (quarantined) {
            throw new StockException(Fault.BIN_QUARANTINED);
        }
        if (!lock.tryLock()) {
            throw new StockException(Fault.BIN_LOCKED);
        }
        try {
            if (units + change < 0) {
                throw new StockException(Fault.SHORT_PICK);
            }
            units += change;
            return units;
        } finally {
            lock.unlock();
        }
    }
}
