package api

import (
	"errors"

	"example.com/app/layout"
	"example.com/app/storage"
)

var codes = map[error]string{
	layout.ErrEmpty:    "EMPTY_DOCUMENT",
	layout.ErrBudget:   "RENDER_TIMEOUT",
	storage.ErrSlow:    "UPLOAD_TIMEOUT",
	storage.ErrOffline: "STORAGE_OFFLINE",
}

// Code is the public name of a job's failure.
func Code(err error) string {
	for known, code := range codes {
		if errors.Is(err, known) {
			return code
		}
	}
	return "INTERNAL"
}
