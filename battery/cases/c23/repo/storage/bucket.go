package storage

import "errors"

var (
	ErrSlow    = errors.New("storage: deadline passed")
	ErrOffline = errors.New("storage: not reachable")
)

// Bucket receives finished files.
type Bucket interface {
	Put(name string, data []byte) error
}
