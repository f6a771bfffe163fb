package com.example.weigh;

import java.util.List;

public record Invoice(int year, int serial, List<Weighing> lines) {
    public String number() {
        return "INV-" + year + "-" + serial;
    }

    public long totalKg() {
        return lines.stream().mapToLong(line -> line.grossKg() - line.tareKg()).sum();
    }
}
