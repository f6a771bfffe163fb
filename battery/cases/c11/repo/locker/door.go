package locker

import "time"

// Latch is the solenoid behind one door.
type Latch interface {
	Release() error
	Engage() error
}

// Open holds the latch back for the given number of seconds.
func Open(latch Latch, holdSeconds int) error {
	if err := latch.Release(); err != nil {
		return err
	}
	time.Sleep(time.Duration(holdSeconds) * time.Second)
	return latch.Engage()
}
