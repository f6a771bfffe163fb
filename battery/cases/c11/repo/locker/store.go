package locker

import "sync"

// Store keeps the deposits of one site.
type Store struct {
	mu       sync.Mutex
	deposits []Deposit
}

func (s *Store) Add(d Deposit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deposits = append(s.deposits, d)
}

func (s *Store) All() []Deposit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]Deposit(nil), s.deposits...)
}
