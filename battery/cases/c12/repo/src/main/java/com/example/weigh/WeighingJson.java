package com.example.weigh;

import java.util.LinkedHashMap;
import java.util.Map;

public final class WeighingJson {
    private WeighingJson() {}

    public static Map<String, Object> of(Weighing weighing) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("docket", weighing.ticket());
        json.put("site", weighing.site().name());
        json.put("date", weighing.day().toString());
        json.put("net_kg", weighing.grossKg() - weighing.tareKg());
        return json;
    }
}
