package locker

import "time"

// Returns lists the deposits that the next courier takes back to the depot.
func Returns(deposits []Deposit, now time.Time) []Deposit {
	var due []Deposit
	for _, d := range deposits {
		if d.Collected {
			continue
		}
		deadline := d.DepositedAt.Add(time.Duration(d.HoldWindow) * time.Hour)
		if now.After(deadline) {
			due = append(due, d)
		}
	}
	return due
}
