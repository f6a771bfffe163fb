package com.example.rota;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

public final class Rules {
    public enum Breach { HOURS, TURNAROUND, TRAINING }

    private static final Duration MAX_WEEK = Duration.ofHours(48);
    private static final Duration MIN_REST = Duration.ofHours(11);

    private Rules() {}

    public static Optional<Breach> check(Shift wanted, List<Shift> week, Set<String> certificates) {
        if (!certificates.contains(wanted.certificate())) {
            return Optional.of(Breach.TRAINING);
        }
        if (week.stream().anyMatch(other -> other.gapTo(wanted).compareTo(MIN_REST) < 0)) {
            return Optional.of(Breach.TURNAROUND);
        }
        Duration total = week.stream().map(Shift::length).reduce(wanted.length(), Duration::plus);
        return total.compareTo(MAX_WEEK) > 0 ? Optional.of(Breach.HOURS) : Optional.empty();
    }
}
