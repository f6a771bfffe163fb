package com.example.stock;

import java.util.Map;

public final class StockException extends RuntimeException {
    private final Fault fault;

    StockException(Fault fault) {
        super(fault.name());
        this.fault = fault;
    }

    public Map<String, Object> body() {
        return Map.of("code", fault.name(), "status", fault.status, "retryable", fault.retryable);
    }
}
