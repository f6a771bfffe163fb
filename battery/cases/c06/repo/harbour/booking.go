package harbour

import (
	"encoding/json"
	"io"
)

// Booking is served at GET /arrivals.
type Booking struct {
	Ref      string `json:"ref"`
	LengthCM int    `json:"length_cm"`
	Nights   int    `json:"nights"`
	Berth    string `json:"berth,omitempty"`
}

// Read decodes the exchange's daily list.
func Read(r io.Reader) ([]Booking, error) {
	var list []Booking
	err := json.NewDecoder(r).Decode(&list)
	return list, err
}
