package angles

import (
	"math"
	"slices"
	"strings"
)

// findSeparator returns what divides the values of a row. A comma does not if it can only be a decimal mark.
func findSeparator(lines []string) (rune, error) {
	var rows []cell
	header, last := "", cell{}
	for i, line := range lines {
		switch {
		case numberFirst.MatchString(line):
			rows = append(rows, cell{i + 1, line})
		case line != "" && rows == nil:
			header, last = line, cell{i + 1, line}
		}
	}
	if rows == nil { // each row starts with a word, such as its file's name
		rows = []cell{last}
	}
	for _, separator := range ";\t" {
		if slices.ContainsFunc(rows, func(c cell) bool { return strings.ContainsRune(c.text, separator) }) {
			return separator, nil
		}
	}
	var wholes, fractions []cell
	for _, row := range rows {
		for word := range strings.FieldsSeq(row.text) {
			whole, fraction, found := strings.Cut(strings.Trim(word, padding), ",")
			if found && (fraction == "" || !number.MatchString(whole+","+fraction)) {
				return ',', nil
			} else if found {
				wholes, fractions = append(wholes, cell{row.line, whole}), append(fractions, cell{row.line, fraction})
			}
		}
	}
	hasPoints := slices.ContainsFunc(rows, func(c cell) bool { return strings.Contains(c.text, ".") })
	// "index,angle" heads two columns, while "Angle, in degrees" heads one.
	headsColumns := strings.Contains(header, ",") && !strings.Contains(header, ", ")
	if wholes == nil {
		return ' ', nil
	} else if hasPoints || headsColumns && len(wholes) == len(rows) {
		return ',', nil
	}
	example := min(1, len(wholes)-1)
	c, text := wholes[example], wholes[example].text+","+fractions[example].text
	if len(wholes) == len(rows) && (counts(wholes) || counts(fractions)) && !slices.ContainsFunc(fractions, zeroPadded) {
		return 0, c.errorf("%q could be one angle with a decimal comma or two values; "+
			"use decimal points, or separate the values with spaces", text)
	}
	if len(wholes) < len(rows) && !slices.ContainsFunc(fractions, func(c cell) bool { return len(c.text) != 3 }) {
		return 0, c.errorf("the comma in %q could mark decimals or thousands; write the number without it", text)
	}
	return ' ', nil
}

func zeroPadded(c cell) bool { return len(c.text) > 1 && c.text[0] == '0' }

// angleColumn returns all the cells of a list, or one column of a table, with its name if it has one.
func (t table) angleColumn() (cells []cell, name string, err error) {
	first := t.rows[0]
	if len(t.rows) == 1 || t.wrapped {
		for _, row := range t.rows {
			cells = append(cells, trimEmpty(row)...)
		}
		return cells, "", nil
	}
	// The columns that hold anything. A spreadsheet leaves empty ones around a table.
	var filled []int
	for _, row := range t.rows {
		if slices.Contains([]string{"total", "sum", "mean", "average"}, strings.ToLower(row[0].text)) {
			return nil, "", row[0].errorf("%q is a summary, not an angle; remove the line or start it with #", row[0].text)
		}
		for i, c := range row {
			if c.text == "" {
				continue
			}
			if i >= len(first) {
				return nil, "", c.errorf("it has %d values, but line %d has %d; write one angle on each line, "+
					"or start the line with # if it is a comment", len(row), first[0].line, len(first))
			}
			if at, found := slices.BinarySearch(filled, i); !found {
				filled = slices.Insert(filled, at, i)
			}
		}
	}
	names := t.header(filled)
	switch named := onlyAngle(names); {
	case named == 0 && t.separator == ' ' && len(filled) == 2 && counts(t.column(0)) && !namesIndex(names[1].text):
		// A title of two words, such as "Angle list", over an index and an angle.
	case named >= 0:
		return t.column(named), names[named].text, nil
	case len(filled) == 1 && names == nil:
		return t.column(filled[0]), "", nil
	case len(filled) == 1 && !namesIndex(names[filled[0]].text):
		return t.column(filled[0]), names[filled[0]].text, nil
	case len(filled) == 2 && names == nil:
		// Beside a count, only values that rise or fall pass for angles: the count may itself be the angles.
		left, right := t.column(filled[0]), t.column(filled[1])
		if counts(left) && monotonic(right) {
			return right, "", nil
		} else if counts(right) && monotonic(left) {
			return left, "", nil
		}
	}
	return nil, "", first[0].errorf("it is not clear which column, if any, is the angle; " +
		"head that column \"angle\" and no other, or keep only its values")
}

// header returns the names of the columns, or nil. filled lists the columns that hold anything.
func (t table) header(filled []int) []cell {
	for _, r := range slices.Backward(t.remarks) {
		names := t.splitLine(r.text)
		if len(filled) == 1 && len(names) != len(t.rows[0]) && !r.comment {
			return slices.Repeat([]cell{{text: r.text}}, len(t.rows[0]))[:filled[0]+1]
		}
		if len(names) != len(t.rows[0]) {
			continue
		}
		known := func(c cell) bool { return IsLabel(c.text) || namesIndex(c.text) }
		if slices.ContainsFunc(names, known) || len(filled) == 1 && !r.comment {
			return names
		}
	}
	return nil
}

// column returns the cells of column i. Those that a row lacks are empty.
func (t table) column(i int) []cell {
	cells := make([]cell, len(t.rows))
	for j, row := range t.rows {
		if cells[j].line = row[0].line; i < len(row) {
			cells[j] = row[i]
		}
	}
	return cells
}

// onlyAngle returns the index of the one name that is an angle's, or -1.
func onlyAngle(names []cell) int {
	isAngle := func(c cell) bool { return IsLabel(c.text) }
	if i := slices.IndexFunc(names, isAngle); !slices.ContainsFunc(names[i+1:], isAngle) {
		return i
	}
	return -1
}

// trimEmpty drops the empty cells at both ends of a row.
func trimEmpty(row []cell) []cell {
	for len(row) > 0 && row[0].text == "" {
		row = row[1:]
	}
	for len(row) > 0 && row[len(row)-1].text == "" {
		row = row[:len(row)-1]
	}
	return row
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
