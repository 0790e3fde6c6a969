package angles

import (
	"regexp"
	"strings"
)

const (
	brackets   = "[](){}"
	separators = ",;\t|"
	padding    = ` "'` + separators + brackets
)

// spacedUnitPattern matches the space before a unit: "90 °", "Angle (deg)".
var spacedUnitPattern = regexp.MustCompile(`(?i)(\d) +(°|(?:deg|rad)\pL*)|(\pL) +([(\[]\S+[)\]])`)

// split divides a row into cells. Spaces separate numbers, but not the words of
// a text cell in a row that has other separators.
func split(text string, decimalCommas bool) []string {
	var cells []string
	parts := fields(spacedUnitPattern.ReplaceAllString(text, "$1$2$3$4"), decimalCommas)
	for _, field := range parts {
		field = strings.Trim(field, padding)
		first, _, spaced := strings.Cut(field, " ")
		if !spaced || len(parts) > 1 && !isNumber(first) {
			cells = append(cells, field)
			continue
		}
		for word := range strings.FieldsSeq(field) {
			if word = strings.Trim(word, padding); word != "" {
				cells = append(cells, word)
			}
		}
	}
	return cells
}

// fields divides a row at the separators that are outside quotes.
func fields(text string, decimalCommas bool) []string {
	var out []string
	start, quoted := 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',' && decimalCommas && isDigitAt(text, i-1) && isDigitAt(text, i+1):
		case strings.IndexByte(separators, c) >= 0:
			out, start = append(out, text[start:i]), i+1
		}
	}
	return append(out, text[start:])
}

func isDigitAt(s string, i int) bool { return i >= 0 && i < len(s) && '0' <= s[i] && s[i] <= '9' }

// trimEmpty drops the empty cells at both ends of a row.
func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[0] == "" {
		cells = cells[1:]
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// bracketDepth returns the brackets that text opens less those it closes.
func bracketDepth(text string) int {
	depth := 0
	for _, c := range text {
		switch c {
		case '[', '(':
			depth++
		case ']', ')':
			depth--
		}
	}
	return depth
}
