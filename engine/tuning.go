package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Tuning is the choices that only timing on a device can settle. `scoria tune` finds them. They change speed, and
// results only by rounding. A zero field means the default.
type Tuning struct {
	// Variant is the family of kernels, unless [Options.Variant] names one.
	Variant Variant `json:"variant,omitempty"`
	// FFTRadix is the largest butterfly that an FFT prefers: 8, 16, 32 or 64. Hardware kernels stop at 16.
	FFTRadix int `json:"fft_radix,omitempty"`
	// BackprojectionTile is the side of the pixels that one group of the hardware kernel makes: 16, 32 or 64.
	BackprojectionTile int `json:"backprojection_tile,omitempty"`
}

func (t Tuning) check() error {
	if !slices.Contains([]int{0, 8, 16, 32, 64}, t.FFTRadix) {
		return fmt.Errorf("an FFT radix of %d, want 8, 16, 32 or 64", t.FFTRadix)
	}
	if !slices.Contains([]int{0, 16, 32, 64}, t.BackprojectionTile) {
		return fmt.Errorf("a backprojection tile of %d, want 16, 32 or 64", t.BackprojectionTile)
	}
	return t.Variant.check()
}

// tuningFile is what is kept on disk.
type tuningFile struct {
	tuningOwner
	Tuning Tuning `json:"tuning"`
}

// tuningOwner is what a tuning was timed on, and holds for nothing else.
type tuningOwner struct {
	Format int    `json:"format"`
	Device string `json:"device"`
	Driver string `json:"driver"`
}

func (d *Device) tuningOwner() tuningOwner { return tuningOwner{1, d.info.Name, d.info.Driver} }

// chooseTuning returns the tuning to open the device with. A bad file costs only speed, so it is logged.
func (d *Device) chooseTuning(opts Options) Tuning {
	if opts.Tuning != nil {
		return *opts.Tuning
	}
	if d.tuningPath == "" || os.Getenv("SCORIA_TUNING") == "off" {
		return Tuning{}
	}
	kept, err := d.readTuning()
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			d.logger.Warn("the tuning is ignored", "path", d.tuningPath, "reason", err)
		}
		return Tuning{}
	}
	return kept
}

func (d *Device) readTuning() (Tuning, error) {
	const maxBytes = 1 << 16
	file, err := os.Open(d.tuningPath)
	if err != nil {
		return Tuning{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes))
	if err != nil {
		return Tuning{}, err
	}
	var kept tuningFile
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&kept) != nil || !json.Valid(text) {
		return Tuning{}, errors.New("it is damaged")
	}
	if kept.tuningOwner != d.tuningOwner() {
		return Tuning{}, fmt.Errorf("it is for %+v, not %+v", kept.tuningOwner, d.tuningOwner())
	}
	return kept.Tuning, kept.Tuning.check()
}

// SaveTuning keeps a tuning in [Options.CacheDir], for whoever opens this device and driver later. It replaces any
// earlier one, and the zero value removes that. The open device stays as it is.
func (d *Device) SaveTuning(t Tuning) error { return wrap("SaveTuning", d.saveTuning(t)) }

func (d *Device) saveTuning(t Tuning) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.calls.Done()
	if err := t.check(); err != nil {
		return err
	}
	if d.tuningPath == "" {
		return errors.New("the user has no cache folder")
	}
	if t == (Tuning{}) {
		if err := os.Remove(d.tuningPath); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	text, err := json.MarshalIndent(tuningFile{d.tuningOwner(), t}, "", "  ")
	if err != nil {
		return err
	}
	return replaceFile(d.tuningPath, append(text, '\n'))
}
