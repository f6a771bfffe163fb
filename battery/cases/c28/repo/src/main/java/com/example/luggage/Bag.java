package com.example.luggage;

import java.util.Map;

public final class Bag {
    private final String tag;
    private final int weightKg;
    private final String handlingClass;

    public Bag(String tag, int weightKg, String handlingClass) {
        this.tag = tag;
        this.weightKg = weightKg;
        this.handlingClass = handlingClass;
    }

    /** Returns the weight on the counter scale, rounded up to a whole kilogram. */
    public int getWeightKg() {
        return weightKg;
    }

    /** Returns the handling class. */
    public String getHandlingClass() {
        return handlingClass;
    }

    public Map<String, Object> toJson() {
        return Map.of("tag", tag, "weight_kg", weightKg, "handling_class", handlingClass);
    }
}
