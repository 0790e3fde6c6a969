package angles

import (
	"regexp"
	"slices"
	"strings"
)

var (
	angleNamePattern = regexp.MustCompile(`(?i)angle|theta|θ|omega|rotation|°|(^|\PL)(phi|rot|tilt|deg|degrees?|rad|radians?)(\PL|$)`)
	// A word and a fraction, as in "about 0.5", is a bad value more likely than a title.
	remarkPattern    = regexp.MustCompile(`^"?[\pL.]+ ?[-+]?\d+[.,]\d+"?$`)
	indexNamePattern = regexp.MustCompile(`(?i)^\W*(i|n|k|row|frame|image|step|proj|projection|view)\W*$|(^|\PL)(id|idx|index|no|nr|num|number)(\PL|$)`)
)

// A header is the line above the numbers, which may name their columns or be
// a mere title.
type header struct {
	text      string
	names     []string
	angle     int  // the only column with an angle's name, or -1
	separated bool // by more than spaces
}

func parseHeader(text string) header {
	h := header{text, split(text, false), -1, len(fields(text, false)) > 1}
	if i := slices.IndexFunc(h.names, namesAngle); len(h.names) > 1 && !slices.ContainsFunc(h.names[i+1:], namesAngle) {
		h.angle = i
	}
	return h
}

func namesAngle(name string) bool { return angleNamePattern.MatchString(name) && !namesIndex(name) }
func namesIndex(name string) bool { return indexNamePattern.MatchString(name) }

// describes reports whether a row has the header's columns, among them an angle.
func (h header) describes(cells []string) bool {
	return h.angle >= 0 && len(cells) > 1 && len(cells) > h.angle &&
		(len(cells) == len(h.names) || len(trimEmpty(cells)) == len(trimEmpty(h.names)))
}

// introduces reports whether a line that starts with a word, such as a file
// name, is the first row under the header.
func (h header) introduces(text string) bool {
	if len(h.names) == 1 && namesAngle(h.names[0]) && remarkPattern.MatchString(text) {
		return true
	}
	for _, decimalCommas := range []bool{false, true} {
		cells := split(text, decimalCommas)
		if h.describes(cells) && isNumber(cells[h.angle]) && (h.separated || strings.ContainsAny(cells[0], "._")) {
			return true
		}
	}
	return false
}

// usesCommas reports whether it is like "index,angle", not like "Angle, degrees".
func (h header) usesCommas() bool {
	return strings.Contains(h.text, ",") && !strings.ContainsAny(h.text, ";\t|") &&
		(!strings.Contains(h.text, ", ") || slices.ContainsFunc(h.names, namesIndex))
}
