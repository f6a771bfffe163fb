package worker

import (
	"errors"

	"example.com/app/storage"
)

// Action is what becomes of a job that failed.
type Action int

const (
	Reject Action = iota
	Requeue
)

var passing = []error{storage.ErrSlow, storage.ErrOffline}

// After requeues a job if another attempt could end differently.
func After(err error) Action {
	for _, candidate := range passing {
		if errors.Is(err, candidate) {
			return Requeue
		}
	}
	return Reject
}
