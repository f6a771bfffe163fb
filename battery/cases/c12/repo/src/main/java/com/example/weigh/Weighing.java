package com.example.weigh;

import java.time.LocalDate;

public record Weighing(String ticket, Site site, LocalDate day, int grossKg, int tareKg) {
    public Weighing {
        if (grossKg < tareKg) {
            throw new IllegalArgumentException("gross weight is below tare");
        }
    }

    public static Weighing take(TicketBook book, Site site, LocalDate day, int grossKg, int tareKg) {
        return new Weighing(book.tearOff(site, day), site, day, grossKg, tareKg);
    }
}
