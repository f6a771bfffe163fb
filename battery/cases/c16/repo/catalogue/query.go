package catalogue

import "database/sql"

// List reads the whole catalogue.
func List(db *sql.DB) ([]Entry, error) {
	rows, err := db.Query("SELECT id, name, n_free FROM shelf ORDER BY name")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []Entry
	for rows.Next() {
		var e Entry
		if err := rows.Scan(&e.ID, &e.Name, &e.Count); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, rows.Err()
}
