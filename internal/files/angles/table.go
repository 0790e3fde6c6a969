package angles

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	accountingPattern = regexp.MustCompile(`\(\d+([.,]\d+)?\)`)
	summaryPattern    = regexp.MustCompile(`(?i)^\W*(total|sum|mean|average)\b`)
)

// A row is a line divided into cells.
type row struct {
	line
	cells []string
}

// angleCells picks the angles out of the rows: all the cells of a list, or one
// column of a table. label is that column's name, if it has one.
func (d *document) angleCells() (cells []cell, label string, err error) {
	decimalCommas, err := d.decimalCommas()
	if err != nil {
		return nil, "", err
	}
	var rows []row
	depth := 0
	for _, l := range d.rows {
		if value := accountingPattern.FindString(l.text); value != "" {
			return nil, "", l.errorf("%q may be a negative number as spreadsheets show it; write it without brackets", value)
		}
		depth += bracketDepth(l.text)
		if cells := split(l.text, decimalCommas); len(trimEmpty(cells)) > 0 {
			rows = append(rows, row{l, cells})
		}
	}
	switch h := d.header; {
	case len(rows) == 0:
		return nil, "", errNoAngles
	case depth > 0:
		return nil, "", d.rows[len(d.rows)-1].errorf("the file ends before its bracket is closed; is it complete?")
	case h.describes(rows[0].cells) && (len(rows) > 1 || h.separated):
		cells, err := namedColumn(rows, h)
		return cells, h.names[h.angle], err
	}
	for i := range rows {
		rows[i].cells = trimEmpty(rows[i].cells)
	}
	if len(rows) == 1 || d.isWrappedList() {
		return flatten(rows), "", nil
	}
	cells, err = unnamedColumn(rows)
	return cells, "", err
}

// isWrappedList reports whether punctuation shows the rows to be one list: a
// single pair of brackets spans them, or commas join each to the next.
func (d *document) isWrappedList() bool {
	first, last := d.rows[0], len(d.rows)-1
	if slices.ContainsFunc(d.rows[1:], func(l line) bool { return strings.ContainsAny(l.text, "[(") }) {
		return false
	}
	ends := func(l line) bool { return !strings.HasSuffix(strings.TrimSpace(l.text), ",") }
	return bracketDepth(first.text) > 0 || slices.IndexFunc(d.rows, ends) == last && !counts(d.firstCells())
}

func (d *document) firstCells() []cell {
	cells := make([]cell, len(d.rows))
	for i, l := range d.rows {
		cells[i] = cell{l.number, split(l.text, false)[0]}
	}
	return cells
}

func namedColumn(rows []row, h header) ([]cell, error) {
	for _, r := range rows {
		if summaryPattern.MatchString(r.text) {
			return nil, r.errorf("%.40q is a summary, not an angle; remove the line or start it with #", r.text)
		}
		if !h.describes(r.cells) {
			return nil, r.errorf("%.40q does not have the %d columns of the header %.60q; "+
				"correct it, or start the line with # if it is a comment", r.text, len(h.names), h.text)
		}
	}
	cells := column(rows, h.angle)
	// A two-word title over an index and an angle looks just like a header.
	if !h.separated && len(h.names) == 2 && h.angle == 0 && counts(cells) && !namesIndex(h.names[1]) && monotonic(column(rows, 1)) {
		return nil, rows[0].errorf("either column of %.40q could be the angle; keep only that column, or head them \"index,angle\"", rows[0].text)
	}
	return cells, nil
}

func unnamedColumn(rows []row) ([]cell, error) {
	all := flatten(rows)
	for _, c := range all {
		if _, _, err := c.parse(); err != nil && c.text != "" {
			return nil, err
		}
	}
	width, last := len(rows[0].cells), len(rows)-1
	odd := slices.IndexFunc(rows, func(r row) bool { return len(r.cells) != width })
	if width > 2 && (odd < 0 || odd == last && len(rows[last].cells) < width) && monotonic(all) {
		return all, nil // a list printed so many to the line
	}
	if odd >= 0 {
		return nil, rows[odd].errorf("%.40q has %d values, but line %d has %d; write one angle on each line",
			rows[odd].text, len(rows[odd].cells), rows[0].number, width)
	}
	if width == 1 {
		return all, nil
	}
	// Beside a count, only values that rise or fall pass for angles: the count
	// may itself be the angles, with weights or times next to it.
	first, second := column(rows, 0), column(rows, width-1)
	isPair := !slices.ContainsFunc(rows, func(r row) bool { return strings.Join(r.cells[1:width-1], "") != "" })
	switch {
	case isPair && counts(first) && monotonic(second):
		return second, nil
	case isPair && counts(second) && monotonic(first):
		return first, nil
	}
	return nil, rows[0].errorf("it is not clear which column of %.40q is the angle; "+
		"keep only that column, or add a header line that names it \"angle\"", rows[0].text)
}

func column(rows []row, i int) []cell {
	cells := make([]cell, len(rows))
	for j, r := range rows {
		cells[j] = cell{r.number, r.cells[i]}
	}
	return cells
}

func flatten(rows []row) []cell {
	var cells []cell
	for _, r := range rows {
		for _, text := range r.cells {
			cells = append(cells, cell{r.number, text})
		}
	}
	return cells
}

// counts reports whether the cells are consecutive whole numbers without a unit.
func counts(cells []cell) bool {
	first, unit, _ := cells[0].parse()
	return unit == Auto && first >= 0 && first == math.Trunc(first) &&
		everyStep(cells, func(step float64) bool { return step == 1 })
}

func monotonic(cells []cell) bool {
	return everyStep(cells, func(step float64) bool { return step > 0 }) ||
		everyStep(cells, func(step float64) bool { return step < 0 })
}

func everyStep(cells []cell, test func(float64) bool) bool {
	var previous float64
	for i, c := range cells {
		v, _, err := c.parse()
		if err != nil || i > 0 && !test(v-previous) {
			return false
		}
		previous = v
	}
	return true
}
