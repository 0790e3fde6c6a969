package main

import (
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func TestDrawsTheColourWheel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cloud.png")
	gputest.Check(t, run(t.Context(), path))
	file, err := os.Open(path)
	gputest.Check(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	gputest.Check(t, err)

	// The wheel is red to the right of its middle and cyan to the left, in every map and in the output.
	for panel := 1; panel < 5; panel++ {
		for x, wantRed := range map[int]bool{side / 16: false, side - side/16: true} {
			red, _, blue, _ := picture.At(panel*(side+gap)+x, side/2).RGBA()
			if wantRed && red <= blue || !wantRed && blue <= red {
				t.Errorf("panel %d has red %d and blue %d at x = %d", panel, red, blue, x)
			}
		}
	}
}
