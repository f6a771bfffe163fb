package payroll

import "testing"

func TestLightTrayIsNotCounted(t *testing.T) {
	trays := []Tray{Inspect(Tray{Badge: 7, Grams: 4000}), Inspect(Tray{Badge: 7, Grams: 3100})}
	if got := Lines(trays); len(got) != 1 || got[0].Trays != 1 {
		t.Fatalf("got %v", got)
	}
}
