package com.example.luggage;

public final class Shelving {
    public enum Shelf { FLOOR, MIDDLE, TOP }

    private Shelving() {}

    /** Heavy bags go low, so that nobody lifts them above the waist. */
    public static Shelf shelfFor(Bag bag) {
        if (bag.getWeightKg() > 30) {
            return Shelf.FLOOR;
        }
        return bag.getWeightKg() > 10 ? Shelf.MIDDLE : Shelf.TOP;
    }
}
