package angles

import (
	"regexp"
	"slices"
	"strings"
)

var (
	angleWords = []string{"angle", "angles", "theta", "thetas", "θ", "rotation", "rot", "omega", "phi"}
	indexWords = []string{"index", "idx", "id", "no", "nr", "num", "number"}
	// frameWords name an index when they stand alone.
	frameWords = []string{"i", "n", "row", "frame", "image", "step", "proj", "projection", "view"}
	// plainWords may stand beside a unit in a declaration, as in "all angles are given in degrees".
	plainWords = slices.Concat(angleWords,
		[]string{"unit", "units", "in", "is", "are", "the", "all", "given", "values", "projection"})
	// otherUnits are not converted. "Grad" is a degree in German and 0.9 degrees in English.
	otherUnits = []string{"arcmin", "arcsec", "gon", "grad", "gradians", "rev", "revolutions", "turns"}

	word = regexp.MustCompile(`°[CF]?|\p{Lu}+\p{Ll}*|\pL+`)
	// trailingUnit is the place of a unit in a column's name: "angle (deg)", "angle [deg]", "angle/deg", "angle_deg".
	trailingUnit = regexp.MustCompile(`[(\[](?:in )?([^\d()\[\]]+)[)\]]$|[/_] ?(\pL+|°)$`)
)

// words returns the words of a name or sentence in lower case. Capitals start words, as in "RotationAngle".
func words(text string) []string {
	found := word.FindAllString(text, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

func hasAny(words, among []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(among, w) })
}

func isUnit(word string) bool { return unitWords[word] != Auto || slices.Contains(otherUnits, word) }

func namesIndex(name string) bool {
	w := words(name)
	return len(w) <= 2 && hasAny(w, indexWords) && !strings.ContainsAny(name, "0123456789") ||
		slices.Contains(frameWords, strings.ToLower(name))
}

// IsLabel reports whether a column or dataset of this name holds angles: it says so, or gives a unit of angle.
func IsLabel(name string) bool {
	return (hasAny(words(name), angleWords) || isUnit(strings.ToLower(unitOfColumn(name)))) && !namesIndex(name)
}

// unitOfColumn returns the unit that a column's name gives, which may be no unit of angle, or "".
func unitOfColumn(name string) string {
	match := trailingUnit.FindStringSubmatch(name)
	switch {
	case match != nil && match[1] != "":
		return match[1]
	case match != nil && isUnit(strings.ToLower(match[2])):
		return match[2]
	}
	return declaredUnit(name)
}

// declaredUnit returns the unit of a phrase that says nothing else, such as "angles in degrees", or "".
func declaredUnit(phrase string) string {
	rest := slices.DeleteFunc(words(phrase), func(w string) bool { return slices.Contains(plainWords, w) })
	if len(rest) != 1 || !isUnit(rest[0]) || strings.ContainsAny(phrase, "0123456789") {
		return ""
	}
	return rest[0]
}

// adoptRemarks takes the unit that titles and comments plainly declare, as "Scan 12, in degrees" does. One that they
// only mention, as "stage tilt in degrees" does, may be another quantity's: it can only cast doubt on the values.
func (l *List) adoptRemarks(remarks []remark) {
	var declared []string
	for _, r := range remarks {
		declared = append(declared, declaredUnit(r.text))
		for clause := range strings.FieldsFuncSeq(r.text, func(c rune) bool { return c == ',' || c == ';' }) {
			w := words(clause)
			if len(w) > 1 { // in "temperature, degrees" the unit is not the angles'
				declared = append(declared, declaredUnit(clause))
			}
			if in := slices.Index(w, "in"); in >= 0 && in+1 < len(w) && unitWords[w[in+1]] != Auto {
				l.mentioned = append(l.mentioned, unitWords[w[in+1]])
			} else if unit := unitWords[strings.ToLower(unitOfColumn(clause))]; unit != Auto {
				l.mentioned = append(l.mentioned, unit)
			}
		}
	}
	declared = slices.DeleteFunc(declared, func(unit string) bool { return unit == "" })
	declared = slices.CompactFunc(declared, func(a, b string) bool { return unitWords[a] == unitWords[b] })
	l.adoptUnit(strings.Join(declared, " and "))
}
