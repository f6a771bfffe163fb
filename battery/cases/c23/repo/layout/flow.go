package layout

import "errors"

var (
	ErrEmpty  = errors.New("layout: no blocks")
	ErrBudget = errors.New("layout: ran too long")
)

// Work is counted in steps, not by the clock, so that a document gives the
// same result on every run and on every machine.
const maxSteps = 200_000

// Block is a paragraph or a table row.
type Block struct {
	Lines int
}

// Pages returns the number of pages that the blocks fill.
func Pages(blocks []Block, linesPerPage int) (int, error) {
	if len(blocks) == 0 {
		return 0, ErrEmpty
	}
	steps := 0
	for _, block := range blocks {
		steps += block.Lines
		if steps > maxSteps {
			return 0, ErrBudget
		}
	}
	return (steps + linesPerPage - 1) / linesPerPage, nil
}
