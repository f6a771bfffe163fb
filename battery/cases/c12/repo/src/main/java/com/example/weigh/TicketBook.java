package com.example.weigh;

import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;

public final class TicketBook {
    private final Map<String, Integer> issued = new HashMap<>();

    public synchronized String tearOff(Site site, LocalDate day) {
        String series = String.format("%s%02d", site.stamp(), day.getYear() % 100);
        int serial = issued.merge(series, 1, Integer::sum);
        return String.format("%s/%05d", series, serial);
    }
}
