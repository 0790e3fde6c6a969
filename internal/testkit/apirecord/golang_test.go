package apirecord

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const released = `package shop

type Options struct {
	Size int
	Base
}

type Base struct{ Depth int }

type Cart struct{ Items []Options }

func New(o Options) *Cart { return nil }
func (*Cart) Add(n int)   {}

type Priced interface{ Price() int }

const Limit = 1.5

func Sum[T ~int | float64](T) {}
`

// moved has released's types in another package, and one under another name.
const moved = `package shop

import "example.com/m/store"

type (
	Options = store.Options
	Base    = store.Base
	Cart    = store.Basket
	Priced  = store.Priced
)

const Limit = store.Limit

func New(o Options) *Cart { return store.New(o) }
func Sum[T ~int | float64](T) {}
`

var store = strings.NewReplacer("shop", "store", "Cart", "Basket").Replace(released)

// complaints is a test that keeps its errors.
type complaints struct {
	testing.TB
	text string
}

func (c *complaints) Errorf(format string, args ...any) { c.text += fmt.Sprintf(format+"\n", args...) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// check returns what CheckGo says of a module with some packages.
func check(t *testing.T, record string, recording bool, sources map[string]string) string {
	t.Setenv("SCORIA_RECORD_API", map[bool]string{true: "1"}[recording])
	folder := t.TempDir()
	write(t, filepath.Join(folder, "go.mod"), "module example.com/m\ngo 1.26\n")
	for path, source := range sources {
		write(t, filepath.Join(folder, path, "a.go"), source)
	}
	c := &complaints{TB: t}
	CheckGo(c, record, folder)
	return c.text
}

func recordOfRelease(t *testing.T) string {
	record := filepath.Join(t.TempDir(), "go.txt")
	write(t, record, "package api")
	if said := check(t, record, true, map[string]string{"shop": released}); said != "" {
		t.Fatal(said)
	}
	return record
}

func TestBreaksAreCaughtAndNeverRecorded(t *testing.T) {
	record := recordOfRelease(t)
	for _, change := range [][3]string{
		{"func New(", "func Make(", "Shop_New"},
		{"Add(n int)", "Add(n int64)", "Add"},
		{"Size int", "Size uint", "Size"},
		{"Size int", "Size int; notes []string", "comparable"},
		{"\tBase\n", "\tBase Base\n", "Depth"},
		{"Price() int", "Price() int; Tax() int", "Tax"},
		{"Limit = 1.5", "Limit = 1", "Limit"},
		{"~int | float64", "int | float64", "~int"},
	} {
		sources := map[string]string{"shop": strings.Replace(released, change[0], change[1], 1)}
		if said := check(t, record, true, sources); !strings.Contains(said, "rely") || !strings.Contains(said, change[2]) {
			t.Errorf("%q in place of %q: %q", change[1], change[0], said)
		}
	}
	if said := check(t, record, false, map[string]string{"shop": released}); said != "" {
		t.Errorf("the record has changed: %s", said)
	}
}

func TestATypeMayMoveBehindAnAlias(t *testing.T) {
	record := recordOfRelease(t)
	hidden := map[string]string{"shop": strings.Replace(moved, "m/store", "m/internal/store", 1), "internal/store": store}
	if said := check(t, record, false, hidden); said != "" {
		t.Errorf("to an internal package: %s", said)
	}
	if said := check(t, record, false, map[string]string{"shop": moved, "store": store}); strings.Contains(said, "rely") {
		t.Errorf("to a public package: %s", said)
	}
	hidden["internal/store"] = strings.Replace(store, "Add(", "Put(", 1)
	if said := check(t, record, true, hidden); !strings.Contains(said, "Add") {
		t.Errorf("a method was lost on the way: %q", said)
	}
}

func TestAdditionsFailUntilTheyAreRecorded(t *testing.T) {
	record := recordOfRelease(t)
	grown := map[string]string{"shop": strings.NewReplacer("Size int", "Size, Age int", "float64", "float64 | uint").Replace(released)}
	said := check(t, record, false, grown)
	if strings.Count(said, "this is new") != 2 || strings.Contains(said, "rely") {
		t.Errorf("before recording: %q", said)
	}
	if said := check(t, record, true, grown) + check(t, record, false, grown); said != "" {
		t.Errorf("after recording: %s", said)
	}
	if said := check(t, record, false, map[string]string{"shop": released}); !strings.Contains(said, "Age") {
		t.Errorf("a recorded addition was taken back: %q", said)
	}
}
