package report

import (
	"cmp"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/scoria/scoria/shaders"
)

// privacy takes what could identify a person or a machine out of text that others wrote: drivers, the system and
// crashes. The rest of a report is numbers and Scoria's own words.
type privacy struct {
	folders []string // replaced first, since they may hold spaces
	names   []string // longest first
}

func newPrivacy() privacy {
	// A name that cannot be had is empty, and is skipped.
	host, _ := os.Hostname()
	home, _ := os.UserHomeDir()
	working, _ := os.Getwd()
	names := []string{host, os.Getenv("COMPUTERNAME"), os.Getenv("USER"), os.Getenv("LOGNAME"), os.Getenv("USERNAME")}
	if account, err := user.Current(); err == nil {
		names = append(names, account.Username, account.Name)
	}
	return privacyOf(names, []string{home, working, os.TempDir()})
}

// privacyOf also hides the parts of each name, as in "host.example.org", `DOMAIN\user` and "Given Family".
func privacyOf(names, folders []string) privacy {
	var p privacy
	for _, name := range names {
		p.names = append(p.names, name)
		p.names = append(p.names, strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(` ,.\`, r) })...)
	}
	// A part such as the 24 of an address identifies nobody, and may be a driver's version.
	p.names = slices.DeleteFunc(p.names, func(name string) bool { return !strings.ContainsFunc(name, unicode.IsLetter) })
	p.folders = slices.DeleteFunc(folders, func(folder string) bool { return !strings.Contains(folder, " ") })
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	slices.SortFunc(p.names, longestFirst)
	slices.SortFunc(p.folders, longestFirst)
	return p
}

var (
	uuidPattern  = regexp.MustCompile(`[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}`)
	absolutePath = regexp.MustCompile(`(^|[\s"'(=])(~?/|[A-Za-z]:[\\/]|\\\\)[^\s"')]+`)
	anyPath      = regexp.MustCompile(`[^\s"'(]*[/\\][^\s"']*[^\s"':;,)]`)
)

// label cleans the name of a device or driver, where a slash may be part of a model's, as in "RX 470/480".
// Names are matched as whole words and in their own case, so that a user nvidia does not hide the vendor.
func (p privacy) label(text string) string {
	text = uuidPattern.ReplaceAllString(p.withoutFolders(text), "<uuid>")
	text = absolutePath.ReplaceAllString(text, "$1<path>")
	for _, name := range p.names {
		word := regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `($|[^\pL\pN])`)
		for range 2 { // two in a row share the character between them
			text = word.ReplaceAllString(text, "$1<name>$2")
		}
	}
	return text
}

// message cleans an error. Every word with a slash in it is taken for a path, unless it is a kernel's name.
func (p privacy) message(text string) string {
	return p.label(anyPath.ReplaceAllStringFunc(p.withoutFolders(text), func(word string) string {
		if shaders.SPIRV(word) != nil {
			return word
		}
		return "<path>"
	}))
}

func (p privacy) withoutFolders(text string) string {
	for _, folder := range p.folders {
		text = strings.ReplaceAll(text, folder, "/folder")
	}
	return text
}

func (p privacy) device(d Device) Device {
	d.Name, d.Driver = p.label(d.Name), p.label(d.Driver)
	return d
}

func (p privacy) step(s Step) Step {
	if s.Message != outOfTime {
		s.Message = p.message(s.Message)
	}
	return s
}
