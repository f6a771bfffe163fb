package com.example.stock;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

public final class Warehouse {
    private final Map<String, Bin> bins = new ConcurrentHashMap<>();

    public void addBin(String label) {
        bins.putIfAbsent(label, new Bin());
    }

    public int pick(String label, int units) {
        return find(label).move(-units);
    }

    public int putAway(String label, int units) {
        return find(label).move(units);
    }

    private Bin find(String label) {
        Bin bin = bins.get(label);
        if (bin == null) {
            throw new StockException(Fault.BIN_UNKNOWN);
        }
        return bin;
    }
}
