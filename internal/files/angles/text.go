package angles

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A cell is a piece of an angle file: a line, or one value.
type cell struct {
	line int
	text string
}

func (c cell) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", c.line, fmt.Errorf(format, args...))
}

// typography undoes what word processors and spreadsheets do to numbers.
var typography = strings.NewReplacer(
	"\ufeff", "", "\u00a0", " ", "\u2212", "-", "\u2013", "-", "º", "°", "\r\n", "\n", "\r", "\n")

var (
	commentMark = regexp.MustCompile("^\\s*([%!]|```)|#|//")
	// failedCell is what spreadsheets show for no value. It must not pass for a comment.
	failedCell = regexp.MustCompile(`#(N/A|[A-Z]+(/0)?[!?])`)
	// numberFirst tells values, sound or not, from titles.
	numberFirst = regexp.MustCompile(`(?i)^[\s,;"'\[({]*([-+]?\.?\d|[-+]?(nan|inf)\b|#)`)
	// number is a decimal number, and the unit after it.
	number = regexp.MustCompile(`^([-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?) *(°|\pL*)$`)
	// spacedUnit is a unit that stands apart from its number or name: "90 °", "angle (deg)".
	spacedUnit = regexp.MustCompile(`(?i)(\d) +(°|deg|m?rad)|(\pL) +([(\[])`)
)

// padding is what may surround a value.
const padding = " \t\"'[]{}"

// parseText reads the angles that frames selects from a list or a table.
func parseText(text string, frames Selection) (List, error) {
	if strings.ContainsRune(text, 0) {
		return List{}, errors.New("it is neither an array file nor UTF-8 text; save it as UTF-8 text or as NPY")
	}
	t, err := newTable(typography.Replace(text))
	if err != nil {
		return List{}, err
	}
	cells, name, err := t.angleColumn()
	if err != nil {
		return List{}, err
	}
	// A faulty cell is the likeliest cause of a wrong count, so it is reported first.
	picked, countErr := pick(cells, frames)
	if countErr == nil {
		cells = picked
	}
	list := List{Values: make([]float64, len(cells))}
	for i, c := range cells {
		var unit Unit
		if list.Values[i], unit, err = c.parse(); err != nil {
			return List{}, err
		}
		if unit != Auto && list.Unit != Auto && unit != list.Unit {
			return List{}, c.errorf("%q is in %s, but earlier angles are in %s; use one unit", c.text, unit, list.Unit)
		}
		list.Unit = max(list.Unit, unit)
	}
	list.adoptUnit(unitOfColumn(name))
	list.adoptRemarks(t.remarks)
	return list, countErr
}

// A table is an angle file divided into rows of values, and the lines above them.
type table struct {
	separator rune
	remarks   []remark
	rows      [][]cell
	// wrapped is set if one pair of brackets spans the rows, as around a printed array.
	wrapped bool
}

// A remark is a title, a header or a comment.
type remark struct {
	text    string
	comment bool
}

func newTable(text string) (t table, err error) {
	lines := strings.Split(text, "\n")
	comments := make([]string, len(lines))
	for i, line := range lines {
		if at := commentMark.FindStringIndex(line); at != nil && !failedCell.MatchString(line) {
			lines[i], comments[i] = line[:at[0]], strings.TrimSpace(line[at[1]:])
		}
		if strings.Trim(lines[i], padding+",;()") == "" {
			lines[i] = ""
		}
	}
	if t.separator, err = findSeparator(lines); err != nil {
		return t, err
	}
	first := 0
	for ; first < len(lines) && !t.startsRows(lines[first]); first++ {
		if comments[first] != "" {
			t.remarks = append(t.remarks, remark{comments[first], true})
		}
		if strings.Trim(lines[first], "-= ") != "" { // not the rule under a header
			t.remarks = append(t.remarks, remark{strings.Trim(lines[first], " "), false})
		}
	}
	if first == len(lines) {
		return t, errors.New("it holds no angles; write one number on each line")
	}
	body := strings.Join(lines[first:], "\n")
	t.wrapped = strings.Count(body, "[") == 1 && strings.HasPrefix(strings.TrimSpace(body), "[")
	t.rows, err = t.split(body, first+1)
	return t, err
}

// startsRows reports whether a line starts with a number, or fits a header that has the angle in a later column.
func (t table) startsRows(line string) bool {
	if line == "" || numberFirst.MatchString(line) {
		return line != ""
	}
	cells := t.splitLine(line)
	for _, header := range t.remarks[max(len(t.remarks)-2, 0):] { // a row of units may follow the names
		names := t.splitLine(header.text)
		if column := onlyAngle(names); column > 0 && len(cells) == len(names) {
			// Spaces also divide the words of a title, so there only a number will do.
			return number.MatchString(cells[column].text) || t.separator != ' ' && !IsLabel(cells[column].text)
		}
	}
	return false
}

// split divides text, which starts at line first, into rows.
func (t table) split(text string, first int) (rows [][]cell, err error) {
	if t.separator == ' ' {
		text = spacedUnit.ReplaceAllString(text, "$1$2$3$4")
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = t.separator, -1, true, t.separator != '\t'
	for {
		fields, err := r.Read()
		if err == io.EOF {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		var row []cell
		for _, field := range fields {
			if field = unwrap(field); field != "" || t.separator != ' ' {
				row = append(row, cell{first + line - 1, field})
			}
		}
		rows = append(rows, row)
	}
}

func (t table) splitLine(line string) []cell {
	rows, _ := t.split(line, 0) // with lazy quotes, any one line is a record
	return slices.Concat(rows...)
}

// unwrap takes the padding off a value. A pair of brackets stays on a name, where it holds a unit, and a pair of
// parentheses stays on a number, where a spreadsheet may mean a minus.
func unwrap(field string) string {
	field = strings.Trim(field, " \t\"'")
	if strings.IndexAny(field, "[(") > 0 && !numberFirst.MatchString(field) {
		return field
	}
	if strings.Contains(field, "(") && strings.Contains(field, ")") {
		return field
	}
	return strings.Trim(field, padding+"()")
}

// parse returns the cell's value and the unit written after it, if any.
func (c cell) parse() (float64, Unit, error) {
	if match := number.FindStringSubmatch(c.text); match != nil {
		unit, known := unitWords[strings.ToLower(match[2])]
		v, err := strconv.ParseFloat(strings.Replace(match[1], ",", ".", 1), 64)
		if err == nil && (known || match[2] == "") {
			return v, unit, nil
		}
	}
	switch v, _ := strconv.ParseFloat(c.text, 64); {
	case c.text == "":
		return 0, Auto, c.errorf("an angle is missing; fill it in or remove its separator")
	case !finite(v):
		return 0, Auto, c.errorf("the angle is %.40q; angles must be finite", c.text)
	}
	return 0, Auto, c.errorf("%.40q is not a plain number; correct it, or start the line with # if it is a comment", c.text)
}
