package report

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"
	"unicode"
)

//go:embed page.tmpl
var pageTemplate string

// WriteJSON writes everything that was found.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// WriteMarkdown writes the page.
func (r *Report) WriteMarkdown(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"verbatim": verbatim,
		"join":     strings.Join,
		"mib":      func(bytes int) string { return fmt.Sprintf("%d MiB", (bytes+1<<19)>>20) },
		"ms":       func(seconds float64) string { return figure(1e3*seconds, "") },
		"percent":  func(share float64) string { return figure(100*share, "%") },
		"figure":   figure,
		"float":    func(n int) float64 { return float64(n) },
		"ran":      r.ran,
		"problems": r.problems,
		"untried":  r.untried,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}

// ran lists the steps of a kind that were not left out, with those of one name together.
func (r *Report) ran(kind Kind) []Step {
	steps := slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return s.Kind != kind || s.Result == LeftOut })
	first := func(s Step) int {
		return slices.IndexFunc(r.Steps, func(other Step) bool { return other.Name == s.Name })
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return first(a) - first(b) })
	return steps
}

// problems lists the steps that have something to say, other than that time ran out.
func (r *Report) problems() []Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return s.Message == "" || s.Message == outOfTime })
}

// untried names the steps for which time ran out, by their family of kernels.
func (r *Report) untried() map[string][]string {
	names := map[string][]string{}
	for _, s := range r.Steps {
		if s.Message == outOfTime {
			group := string(s.Kind) + "s"
			if s.Variant != "" {
				group = fmt.Sprintf("%s with the %s kernels", group, s.Variant)
			}
			names[group] = append(names[group], s.Name)
		}
	}
	return names
}

// figure gives three digits, or a whole number if that has more, and nothing for a figure that is not known.
func figure(value float64, suffix string) string {
	switch {
	case value == 0:
		return ""
	case value >= 99.95:
		return fmt.Sprintf("%.0f%s", value, suffix)
	default:
		return fmt.Sprintf("%#.3g%s", value, suffix)
	}
}

// verbatim makes others' text a code span on one line, within which nothing is markup, a link or a mention.
// It must not go in a table, whose bars are read before its spans.
func verbatim(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}
