package com.example.rota;

import java.util.Map;

public final class Problems {
    private Problems() {}

    public static Map<String, String> body(Rules.Breach breach) {
        String code = switch (breach) {
            case HOURS -> "WEEK_FULL";
            case TURNAROUND -> "SHIFT_REFUSED";
            case TRAINING -> "NOT_ELIGIBLE";
        };
        return Map.of("code", code);
    }
}
