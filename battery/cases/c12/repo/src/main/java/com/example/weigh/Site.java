package com.example.weigh;

public enum Site {
    NORTH_QUARRY("NQ", 44_000),
    RIVERSIDE("RV", 32_000),
    HIGH_LEVEL("HL", 44_000);

    private final String stamp;
    private final int limitKg;

    Site(String stamp, int limitKg) {
        this.stamp = stamp;
        this.limitKg = limitKg;
    }

    public String stamp() {
        return stamp;
    }

    public boolean overloaded(int grossKg) {
        return grossKg > limitKg;
    }
}
