package catalogue

import (
	"database/sql"
	"encoding/json"
	"net/http"
)

// Entry is one element of GET /tools.
type Entry struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Count int    `json:"spare"`
}

// Handler serves GET /tools.
func Handler(db *sql.DB) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		entries, err := List(db)
		if err != nil {
			http.Error(w, "catalogue unavailable", http.StatusServiceUnavailable)
			return
		}
		json.NewEncoder(w).Encode(entries)
	}
}
