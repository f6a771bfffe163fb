package harbour

import "fmt"

// Pontoon is a run of equal berths.
type Pontoon struct {
	Letter rune
	MaxCM  int
	Berths int
	taken  int
}

// Assign gives the boat the first free berth that is long enough, such as B-04.
func Assign(b *Booking, pontoons []*Pontoon) bool {
	for _, p := range pontoons {
		if b.LengthCM <= p.MaxCM && p.taken < p.Berths {
			p.taken++
			b.Berth = fmt.Sprintf("%c-%02d", p.Letter, p.taken)
			return true
		}
	}
	return false
}
