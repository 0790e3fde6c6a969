package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantTree checks everything under the working directory; a folder's content is "/".
func wantTree(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		content := []byte("/")
		if !entry.IsDir() {
			content, err = os.ReadFile(path)
		}
		got[path] = string(content)
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestReplacingNeedsForce(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("a", false, text("old")))
	if err := Write("a", false, text("new")); !errors.Is(err, fs.ErrExist) || !errors.Is(err, ErrExists) {
		t.Errorf("got %v, want ErrExists", err)
	}
	if err := Write("a", true, func(w io.Writer) error { return errors.Join(text("half")(w), io.ErrNoProgress) }); err == nil {
		t.Error("a failed write was committed")
	}
	must(t, Check("a", true))
	wantTree(t, map[string]string{"a": "old"})
	must(t, Write("a", true, text("new")))
	wantTree(t, map[string]string{"a": "new"})
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]string{"": "names no file", "a/": "names no file", ".": "is a folder", "no/a": "folder no does not exist"} {
		if err := Check(path, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
	wantTree(t, nil)
}

func TestLongestName(t *testing.T) {
	t.Chdir(t.TempDir())
	name := "x" + strings.Repeat("é", 127)
	must(t, Write(name, false, text("a")))
	wantTree(t, map[string]string{name: "a"})
}

func TestOneOfManyRacersWins(t *testing.T) {
	t.Chdir(t.TempDir())
	var files []*File
	for range 16 {
		f, err := Create("a", false)
		must(t, err)
		files = append(files, f)
	}
	var wins atomic.Int32
	var racers sync.WaitGroup
	for _, f := range files {
		racers.Go(func() {
			if err := f.fillAndCommit(text("a")); err == nil {
				wins.Add(1)
			} else if !errors.Is(err, fs.ErrExist) {
				t.Error(err)
			}
		})
	}
	if racers.Wait(); wins.Load() != 1 {
		t.Errorf("%d writers succeeded, want 1", wins.Load())
	}
	wantTree(t, map[string]string{"a": "a"})
}

func TestBatch(t *testing.T) {
	stage := func(t *testing.T) *Batch {
		t.Chdir(t.TempDir())
		must(t, Write("old", false, text("old")))
		b := new(Batch)
		must(t, b.MkdirAll("d/e"))
		must(t, b.Write("old", true, text("new")))
		must(t, b.Write("d/e/f", false, text("f")))
		must(t, b.Write("last", false, text("last")))
		return b
	}
	t.Run("commit", func(t *testing.T) {
		b := stage(t)
		if _, err := os.Stat("last"); err == nil {
			t.Error("a file appeared before the batch's commit")
		}
		if err := b.Write("d/../last", false, text("twice")); err == nil {
			t.Error("one file was accepted as two outputs")
		}
		must(t, b.Commit())
		b.Abort()
		wantTree(t, map[string]string{"old": "new", "d": "/", "d/e": "/", "d/e/f": "f", "last": "last"})
	})
	t.Run("abort", func(t *testing.T) {
		stage(t).Abort()
		wantTree(t, map[string]string{"old": "old"})
	})
	t.Run("last name taken meanwhile", func(t *testing.T) {
		b := stage(t)
		must(t, Write("last", false, text("theirs")))
		if err := b.Commit(); !errors.Is(err, fs.ErrExist) {
			t.Errorf("got %v, want that it exists", err)
		}
		wantTree(t, map[string]string{"old": "old", "last": "theirs"})
	})
	t.Run("unfinished file", func(t *testing.T) {
		b := stage(t)
		_, err := b.Create("unfinished", false)
		must(t, err)
		if b.Commit() == nil {
			t.Error("the batch was committed")
		}
		wantTree(t, map[string]string{"old": "old"})
	})
}
