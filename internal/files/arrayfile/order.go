package arrayfile

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A frameName is a file's name, divided into its numbers and the text around them.
type frameName struct {
	name    string
	texts   []string // one more than numbers
	digits  []string // the numbers as they are written
	numbers []*big.Rat
}

var (
	decimalNumbers = regexp.MustCompile(`[-+]?\d+([.,]\d+)?`)
	wholeNumbers   = regexp.MustCompile(`[-+]?\d+`)
)

// parseName finds the numbers in a name. A dash is a minus in "p_-5" and a hyphen in "p-5".
func parseName(name string, numbers *regexp.Regexp) frameName {
	f, done := frameName{name: name}, 0
	for _, at := range numbers.FindAllStringIndex(name, -1) {
		start, end := at[0], at[1]
		if name[start] == '-' && start > 0 && !strings.ContainsRune("_- =([", rune(name[start-1])) {
			start++
		}
		value, _ := new(big.Rat).SetString(strings.Replace(name[start:end], ",", ".", 1))
		f.texts = append(f.texts, name[done:start])
		f.digits = append(f.digits, name[start:end])
		f.numbers = append(f.numbers, value)
		done = end
	}
	f.texts = append(f.texts, name[done:])
	return f
}

// series returns what the names in one numbered series have in common.
func (f frameName) series() string {
	text := strings.ToLower(strings.Join(f.texts, "\x00"))
	extension := filepath.Ext(text)
	return strings.TrimSuffix(text, extension) + cmp.Or(imageFormats[extension], extension)
}

// splitSeries groups names by their series, the longest first.
func splitSeries(names []string, numbers *regexp.Regexp) (groups [][]frameName) {
	places := map[string]int{}
	for _, name := range names {
		f := parseName(name, numbers)
		place, known := places[f.series()]
		if !known {
			place, groups = len(groups), append(groups, nil)
			places[f.series()] = place
		}
		groups[place] = append(groups[place], f)
	}
	slices.SortStableFunc(groups, func(a, b []frameName) int { return len(b) - len(a) })
	return groups
}

// checkOneSeries refuses names of several series. Flats and darks often lie beside the projections, and have their
// shape.
func checkOneSeries(dir string, names []string) error {
	groups := splitSeries(names, decimalNumbers)
	if len(groups) == 1 {
		return nil
	}
	return fmt.Errorf("it holds more than one series of images, such as %s (%d files) and %s (%d); "+
		"choose one with a quoted pattern, as in %s",
		groups[0][0].name, len(groups[0]), groups[1][0].name, len(groups[1]), suggestPattern(dir, groups[0], names))
}

// orderFrames sorts names by the numbers in them, and warns of a gap. It fails if they leave the order in doubt.
func orderFrames(dir string, names []string) (warnings []string, err error) {
	if !slices.ContainsFunc(names, wholeNumbers.MatchString) {
		return nil, nil // in alphabetical order
	}
	if err := checkOneSeries(dir, names); err != nil {
		return nil, err
	}
	frames := splitSeries(names, decimalNumbers)[0]
	counter, err := sortSeries(dir, frames)
	// In "scan1.1" to "scan1.10" the point is no decimal mark.
	if groups := splitSeries(names, wholeNumbers); err != nil && len(groups) == 1 && len(varying(groups[0])) == 1 {
		frames = groups[0]
		counter, err = sortSeries(dir, frames)
	}
	if err != nil {
		return nil, err
	}
	for i, f := range frames {
		names[i] = f.name
	}
	return findGap(frames, counter), nil
}

// sortSeries sorts frames by their numbers, first to last, and returns the place of the number that counts them.
func sortSeries(dir string, frames []frameName) (counter int, err error) {
	compare := func(a, b frameName) int { return slices.CompareFunc(a.numbers, b.numbers, (*big.Rat).Cmp) }
	slices.SortStableFunc(frames, compare)
	for i, f := range frames[1:] {
		if compare(frames[i], f) == 0 {
			return 0, fmt.Errorf("%s and %s have the same number, so their order is not clear; rename or move one",
				frames[i].name, f.name)
		}
	}
	// A number that is different in every name gives an order: this one if it rises, and otherwise a rival one.
	var rising, rivals []int
	places := varying(frames)
	if len(places) == 0 { // one frame
		return 0, nil
	}
	for _, place := range places {
		values := valuesAt(frames, place)
		switch {
		case len(sortedDistinct(values)) < len(frames):
		case slices.IsSortedFunc(values, (*big.Rat).Cmp):
			rising = append(rising, place)
		default:
			rivals = append(rivals, place)
		}
	}
	isCounter := func(place int) bool { return looksLikeCounter(valuesAt(frames, place)) }
	counterLeads := slices.Contains(rising, places[0]) && isCounter(places[0]) && !slices.ContainsFunc(rivals, isCounter)
	switch {
	case len(rising) == 0 && len(rivals) == 0:
		last := places[len(places)-1]
		first := slices.DeleteFunc(slices.Clone(frames), func(f frameName) bool {
			return !slices.Equal(f.digits[:last], frames[0].digits[:last])
		})
		return 0, fmt.Errorf("no one number counts the frames from %s to %s, so they may be several scans, and their "+
			"order is not clear; choose one scan with a quoted pattern, as in %s, or rename them with one counter",
			frames[0].name, frames[len(frames)-1].name, suggestPattern(dir, first, nil))
	case len(rivals) > 0 && !counterLeads:
		return 0, errors.New("the numbers in names such as " + frames[1].name + " put the frames in different orders; " +
			"rename them with only the number that is in the order of the angles")
	}
	return rising[max(slices.IndexFunc(rising, isCounter), 0)], nil
}

// varying returns the places of the numbers that are not the same in all names.
func varying(frames []frameName) (places []int) {
	for place, first := range frames[0].numbers {
		if slices.ContainsFunc(frames, func(f frameName) bool { return f.numbers[place].Cmp(first) != 0 }) {
			places = append(places, place)
		}
	}
	return places
}

func valuesAt(frames []frameName, place int) []*big.Rat {
	values := make([]*big.Rat, len(frames))
	for i, f := range frames {
		values[i] = f.numbers[place]
	}
	return values
}

func sortedDistinct(values []*big.Rat) []*big.Rat {
	sorted := slices.SortedFunc(slices.Values(values), (*big.Rat).Cmp)
	return slices.CompactFunc(sorted, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
}

func distance(from, to *big.Rat) float64 {
	d, _ := new(big.Rat).Sub(to, from).Float64()
	return d
}

// looksLikeCounter reports whether distinct values are whole, and fill most of their range.
func looksLikeCounter(values []*big.Rat) bool {
	span := distance(slices.MinFunc(values, (*big.Rat).Cmp), slices.MaxFunc(values, (*big.Rat).Cmp))
	return span < 1.5*float64(len(values)) && !slices.ContainsFunc(values, func(v *big.Rat) bool { return !v.IsInt() })
}

// findGap warns of neighbours that are well further apart than the smallest step. A lost frame would silently shift
// evenly spaced angles.
func findGap(frames []frameName, counter int) []string {
	var steps []float64
	for i, f := range frames[1:] {
		steps = append(steps, distance(frames[i].numbers[counter], f.numbers[counter]))
	}
	if len(steps) == 0 || slices.Max(steps) <= 1.5*slices.Min(steps) { // rounded angles step a little unevenly
		return nil
	}
	i := slices.Index(steps, slices.Max(steps))
	return []string{fmt.Sprintf("the numbering jumps from %s to %s; are frames missing?", frames[i].name, frames[i+1].name)}
}

var patternMarks = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// suggestPattern returns a pattern, quoted for a shell, that picks the frames of a series out of all the names.
func suggestPattern(dir string, frames []frameName, all []string) string {
	build := func(wildcard string) string {
		pattern := patternMarks.Replace(frames[0].texts[0])
		for place, digits := range frames[0].digits {
			if slices.ContainsFunc(frames, func(f frameName) bool { return f.digits[place] != digits }) {
				digits = wildcard
			}
			pattern += digits + patternMarks.Replace(frames[0].texts[place+1])
		}
		return pattern
	}
	pattern, matches := build("*"), 0
	for _, name := range all {
		if matched, _ := filepath.Match(pattern, name); matched {
			matches++
		}
	}
	if matches > len(frames) { // as "p_*.tif" takes in p_dark_1.tif
		pattern = build("[0-9]*")
	}
	return "'" + strings.ReplaceAll(filepath.Join(dir, pattern), "'", `'\''`) + "'"
}
