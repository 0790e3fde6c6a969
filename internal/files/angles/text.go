package angles

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A line is one line of an angle file, less its comment.
type line struct {
	number int
	text   string
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
}

// A document is an angle file divided into what comes before the numbers and
// the numbers.
type document struct {
	preamble []string // titles, the header and comments
	header   header
	rows     []line
}

// typography undoes what word processors and spreadsheets do to numbers.
var typography = strings.NewReplacer(
	"\ufeff", "", "\u200b", "", "\u00a0", " ", "\u2009", " ", "\u202f", " ", "\u3000", " ",
	"\u2212", "-", "\u2013", "-", "º", "°", "˚", "°", "“", `"`, "”", `"`, "，", ", ", "；", ";",
	"\r\n", "\n", "\r", "\n",
)

var (
	commentPattern = regexp.MustCompile(`^\s*[%!]|#|//`)
	// What spreadsheets put in a cell that has no value must not pass for a comment.
	failedCellPattern = regexp.MustCompile(`#(N/A|[A-Z]+(/0)?[!?])`)
	// A name or a call before a list, as in `theta = np.array([` or `{"angles": [`.
	assignmentPattern = regexp.MustCompile(`^\{?\s*(?:"?\pL[^=:]{0,60}[=:]\s*)?(?:[\w.]*\()?(\[\s*(?:[-+.\d\[].*)?|\(\s*(?:[-+.\d].*)?)$`)
	// A name before numbers, as in `angles: 0 1 2` or a table on its side.
	labelPattern = regexp.MustCompile(`^"?\pL[^\d=:,;\t]{0,60}[=:,;\t ]\s*([-+]?\.?\d.*)$`)
	dtypePattern = regexp.MustCompile(`,?\s*dtype=[\w.'"]+`)
	// A first cell that is a number, or a mistyped or missing one, not a title.
	numericPattern = regexp.MustCompile(`(?i)^[\s,;|"'\[({]*(?:[-+]?\.?\d|[-+]?[a-z]\.\d|[-+]?(?:nan|inf|infinity|n/?a|null|none)\b|#)`)
	// NumPy 2 prints each element of a list with its type.
	scalarPattern = regexp.MustCompile(`np\.(?:float|int)\d+\(([^()]*)\)`)
)

var errNoAngles = errors.New("it holds no angles; write one number on each line")

func parseText(text string) (List, error) {
	if strings.ContainsRune(text, 0) {
		return List{}, errors.New("it is neither an array file nor UTF-8 text; save it as UTF-8 text or as NPY")
	}
	doc := divide(typography.Replace(text))
	if len(doc.rows) == 0 {
		return List{}, errNoAngles
	}
	cells, label, err := doc.angleCells()
	if err != nil {
		return List{}, err
	}
	if len(cells) > maxCount {
		return List{}, fmt.Errorf("%d angles, at most %d", len(cells), maxCount)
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
	if list.Unit == Auto {
		list.Unit = unitNamedIn(label)
	}
	if list.Unit == Auto {
		list.Unit = doc.statedUnit()
	}
	return list, nil
}

func divide(text string) document {
	doc := document{header: parseHeader("")}
	var labelled []line // the lists that follow a name in the preamble
	number := 0
	for content := range strings.Lines(text) {
		number++
		content, comment := cutComment(content)
		if len(doc.rows) == 0 && comment != "" {
			doc.preamble = append(doc.preamble, comment)
			if content == "" && doc.header.angle < 0 { // np.savetxt's header is a comment
				doc.header = parseHeader(strings.TrimSpace(comment))
			}
		}
		if strings.Contains(content, "np.") || strings.Contains(content, "dtype") {
			content = scalarPattern.ReplaceAllString(dtypePattern.ReplaceAllString(content, ""), "$1")
		}
		if isBlank(content) {
			continue
		}
		if len(doc.rows) > 0 || looksNumeric(content) || doc.header.introduces(content) {
			doc.rows = append(doc.rows, line{number, content})
			continue
		}
		label, list := cutLabel(content)
		doc.preamble, doc.header = append(doc.preamble, label), parseHeader(label)
		if bracketDepth(list) > 0 || strings.HasSuffix(list, ",") && !strings.ContainsAny(list, brackets) {
			// The list runs on into the next line.
			doc.rows, doc.header = []line{{number, list}}, parseHeader("")
		} else if list != "" {
			labelled = append(labelled, line{number, list})
		}
	}
	// Above other numbers, "range: 0, 180" is a title. Alone, it is the data.
	if len(labelled) == 1 && !slices.ContainsFunc(doc.rows, func(l line) bool { return strings.Trim(l.text, padding) != "" }) {
		doc.rows, doc.header = labelled, parseHeader("")
	}
	return doc
}

func looksNumeric(text string) bool {
	return numericPattern.MatchString(text) ||
		strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsFunc(text, unicode.IsLetter)
}

func cutComment(text string) (content, comment string) {
	if at := commentPattern.FindStringIndex(text); at != nil && !failedCellPattern.MatchString(text) {
		text, comment = text[:at[0]], text[at[1]:]
	}
	return strings.TrimRight(text, " \n\f\x1a"), comment
}

// isBlank reports whether a line is an empty row, a rule under a header or a
// Markdown fence.
func isBlank(text string) bool {
	rest := strings.Trim(text, ` "'`+separators)
	return rest == "" || strings.HasPrefix(rest, "```") || len(rest) > 2 && strings.Trim(rest, "-=+: "+separators) == ""
}

// cutLabel separates a name from the list after it. list is empty for a title.
func cutLabel(text string) (label, list string) {
	trimmed := strings.TrimLeft(text, " ")
	if match := assignmentPattern.FindStringSubmatch(trimmed); match != nil {
		list = match[1]
	} else if match := labelPattern.FindStringSubmatch(trimmed); match != nil && isList(match[1]) {
		list = match[1]
	}
	return strings.TrimSuffix(text, list), list
}

func isList(text string) bool {
	cells := split(text, false)
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(s string) bool { return s != "" && !isNumber(s) })
}

// statedUnit returns the unit that the preamble gives for the list. A unit
// after a number, as in "tilted by 2 deg", belongs to that number.
func (d *document) statedUnit() Unit {
	return unitNamedIn(quantityPattern.ReplaceAllString(strings.Join(d.preamble, "\n"), ""))
}

var quantityPattern = regexp.MustCompile(`(?i)\d *(?:°|deg|rad)\pL*`)

// A cell is the text of one value.
type cell line

func (c cell) errorf(format string, args ...any) error { return line(c).errorf(format, args...) }

var numberPattern = regexp.MustCompile(`^([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eEdD][-+]?\d+)?) *(°|\pL*)$`)

// plainNumber rewrites decimal commas and Fortran's exponents for strconv.
var plainNumber = strings.NewReplacer(",", ".", "d", "e", "D", "e")

func isNumber(text string) bool {
	_, _, err := cell{text: text}.parse()
	return err == nil
}

// parse returns the cell's value and the unit written after it, if any.
func (c cell) parse() (float64, Unit, error) {
	if match := numberPattern.FindStringSubmatch(c.text); match != nil {
		unit, known := unitWords[strings.ToLower(match[2])]
		if v, err := strconv.ParseFloat(plainNumber.Replace(match[1]), 64); err == nil && (known || match[2] == "") {
			return v, unit, nil
		}
	}
	switch v, _ := strconv.ParseFloat(c.text, 64); {
	case c.text == "":
		return 0, Auto, c.errorf("an angle is missing; fill it in or remove its separator")
	case c.text == "..." || c.text == "…":
		return 0, Auto, c.errorf("%q stands for angles that were left out; write them all, as np.savetxt does", c.text)
	case !finite(v):
		return 0, Auto, c.errorf("the angle is %.40q; angles must be finite", c.text)
	}
	return 0, Auto, c.errorf("%.40q is not a number; correct it, or start the line with # if it is a comment", c.text)
}
