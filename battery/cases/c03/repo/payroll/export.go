package payroll

// Line is one object of the export.
type Line struct {
	Badge int    `json:"badge"`
	Run   string `json:"period"`
	Trays int    `json:"trays"`
}

// Lines totals the accepted trays.
func Lines(trays []Tray) []Line {
	seen := map[Line]int{}
	var lines []Line
	for _, tray := range trays {
		if tray.Rejected {
			continue
		}
		key := Line{Badge: tray.Badge, Run: bucket(tray.ScannedAt)}
		if _, ok := seen[key]; !ok {
			seen[key] = len(lines)
			lines = append(lines, key)
		}
		lines[seen[key]].Trays++
	}
	return lines
}
