package payroll

import (
	"fmt"
	"time"
)

func bucket(t time.Time) string {
	year, n := t.ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, n)
}

// FileName names the export that is written at t.
func FileName(t time.Time) string {
	return "trays-" + t.Format("2006-01-02") + ".json"
}
