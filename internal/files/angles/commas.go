package angles

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// tokenPattern matches a run of digits, signs and points with a comma inside.
	tokenPattern      = regexp.MustCompile(`[-+]?[\d.]+(?:,[-+]?[\d.]+(?:[eE][-+]?\d+)?)+`)
	decimalPattern    = regexp.MustCompile(`^[-+]?\d+,\d+(?:[eE][-+]?\d+)?$`)
	thousandsPattern  = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	pointPattern      = regexp.MustCompile(`\.\d`)
	separatingPattern = regexp.MustCompile(`,\s+[-+]?\d`)
	quotedPattern     = regexp.MustCompile(`"[-+]?\d+,\d+[^",]*"`)
)

// decimalCommas reports whether a comma between digits is a decimal mark rather
// than a separator. One answer holds for the whole file, outside quotes.
func (d *document) decimalCommas() (bool, error) {
	var tokens []cell
	var points, quoted, otherSeparator, bracketed bool
	for _, row := range d.rows {
		for _, token := range tokenPattern.FindAllString(row.text, -1) {
			tokens = append(tokens, cell{row.number, token})
		}
		points = points || pointPattern.MatchString(row.text)
		quoted = quoted || quotedPattern.MatchString(row.text)
		bracketed = bracketed || strings.ContainsAny(row.text, brackets)
		otherSeparator = otherSeparator || len(trimEmpty(split(row.text, true))) > 1
	}
	if len(tokens) == 0 {
		return false, nil
	}
	switch decimals := !points && all(tokens, decimalPattern.MatchString); {
	case quoted:
	case d.header.usesCommas():
		return false, nil
	case otherSeparator && (!decimals || slices.ContainsFunc(d.rows, hasSeparatingComma)):
		// In "1.5; 2,5; 3" or "0, 1,5, 3", that token is a slip or two angles.
		if i := slices.IndexFunc(tokens, func(c cell) bool { return decimalPattern.MatchString(c.text) }); i >= 0 {
			return false, tokens[i].errorf("%q could be one angle or two; use decimal points and one kind of separator", tokens[i].text)
		}
		return false, nil
	case otherSeparator:
	case !decimals || bracketed:
		return false, nil
	case len(tokens) == len(d.rows) && couldBeTwoColumns(tokens):
		c := tokens[min(1, len(tokens)-1)]
		return false, c.errorf("%q could be one angle with a decimal comma or two values; "+
			"use decimal points, or separate the values with spaces", c.text)
	}
	if all(tokens, thousandsPattern.MatchString) && (points || len(tokens) < len(d.rows)) {
		return false, tokens[0].errorf("the comma in %q could mark decimals or thousands; write the number without it", tokens[0].text)
	}
	return !quoted, nil
}

func hasSeparatingComma(row line) bool { return separatingPattern.MatchString(row.text) }

// couldBeTwoColumns reports whether rows like "3,5" can be an index and a whole
// number of degrees, in either order.
func couldBeTwoColumns(tokens []cell) bool {
	var left, right []cell
	for _, token := range tokens {
		whole, fraction, _ := strings.Cut(token.text, ",")
		if len(fraction) > 1 && fraction[0] == '0' {
			return false
		}
		left, right = append(left, cell{text: whole}), append(right, cell{text: fraction})
	}
	return len(tokens) == 1 || counts(left) || counts(right)
}

func all(cells []cell, test func(string) bool) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool { return !test(c.text) })
}
