package payroll

import "time"

// Tray is one scan at the packing shed.
type Tray struct {
	Badge     int
	Grams     int
	ScannedAt time.Time
	Rejected  bool
}

const minGrams = 3800

// Inspect rejects a tray that is under weight.
func Inspect(t Tray) Tray {
	t.Rejected = t.Rejected || t.Grams < minGrams
	return t
}
