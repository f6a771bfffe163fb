package locker

import (
	"errors"
	"time"
)

// Deposit is a parcel that a courier has left in a compartment.
type Deposit struct {
	ID          string    `json:"id"`
	Compartment int       `json:"compartment"`
	DepositedAt time.Time `json:"deposited_at"`

	// HoldWindow is the number of hours, counted from the deposit, that the
	// parcel waits for its recipient before it is sent back to the depot.
	HoldWindow int `json:"hold_window"`

	Collected bool `json:"collected"`
}

// Validate reports the first problem with a courier's request.
func (d Deposit) Validate() error {
	if d.ID == "" {
		return errors.New("id is required")
	}
	if d.Compartment < 1 {
		return errors.New("compartment must be positive")
	}
	return nil
}
