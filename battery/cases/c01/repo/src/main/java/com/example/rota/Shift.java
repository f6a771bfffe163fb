package com.example.rota;

import java.time.Duration;
import java.time.Instant;

public record Shift(String pool, String certificate, Instant start, Instant end) {
    public Duration length() {
        return Duration.between(start, end);
    }

    public Duration gapTo(Shift other) {
        return start.isBefore(other.start)
                ? Duration.between(end, other.start)
                : Duration.between(other.end, start);
    }
}
