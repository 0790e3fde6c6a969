package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

const readme = "../README.md"

func manualPages() []string {
	references, _ := filepath.Glob("../docs/*.md")
	tutorials, _ := filepath.Glob("../docs/tutorials/*.md")
	return slices.Concat(references, tutorials)
}

// proseOf returns a page without its blocks of code.
func proseOf(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	gputest.Check(t, err)
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(text), "")
}

type link struct{ path, anchor string }

// linksOf returns a page's links within the project.
func linksOf(t *testing.T, page string) (links []link) {
	t.Helper()
	for _, match := range regexp.MustCompile(`\]\(([^)#: ]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(proseOf(t, page), -1) {
		path := page
		if match[1] != "" {
			path = filepath.Join(filepath.Dir(page), match[1])
		}
		links = append(links, link{path, match[2]})
	}
	return links
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(proseOf(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, page := range append(manualPages(), readme) {
		for _, l := range linksOf(t, page) {
			if _, err := os.Stat(l.path); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if l.anchor != "" && !slices.Contains(anchorsOf(t, l.path), l.anchor) {
				t.Errorf("%s: %s has no heading #%s", page, l.path, l.anchor)
			}
		}
	}
}

func TestTheREADMEsIndexHasEveryPage(t *testing.T) {
	links := linksOf(t, readme)
	for _, page := range manualPages() {
		if !slices.ContainsFunc(links, func(l link) bool { return l.path == page }) {
			t.Errorf("the README does not lead to %s", page)
		}
	}
}
