package com.example.luggage;

import java.time.Duration;

public final class Fees {
    private static final int FIRST_DAY_CENTS = 800;
    private static final int LATER_DAY_CENTS = 500;

    private Fees() {}

    public static long cents(Duration stored) {
        long laterDays = Math.max(0, stored.toMinutes() - 1) / (24 * 60);
        return FIRST_DAY_CENTS + laterDays * LATER_DAY_CENTS;
    }
}
