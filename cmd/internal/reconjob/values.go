package reconjob

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// axisFlag is a number, or "auto".
type axisFlag struct{ given *float64 }

func (f *axisFlag) UnmarshalText(text []byte) error {
	if f.given = nil; string(text) == "auto" {
		return nil
	}
	value, ok := parseFinite(string(text))
	if !ok {
		return fmt.Errorf("%q, want a finite number or auto", text)
	}
	f.given = &value
	return nil
}

func parseFinite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// sweepFlag is the axes of "A:B:STEP".
type sweepFlag []float64

const maxSweepAxes = 10_000

func (f *sweepFlag) UnmarshalText(text []byte) error {
	parts := strings.Split(string(text), ":")
	var numbers []float64
	for _, part := range parts {
		if value, ok := parseFinite(part); ok {
			numbers = append(numbers, value)
		}
	}
	if len(parts) != 3 || len(numbers) != 3 || numbers[0] > numbers[1] || numbers[2] < 0.01 {
		return fmt.Errorf("%q, want A:B:STEP such as 290:300:0.5, with A up to B and a step of at least 0.01", text)
	}
	count := math.Floor((numbers[1]-numbers[0])/numbers[2]+1e-6) + 1
	if count > maxSweepAxes {
		return fmt.Errorf("%q has %.0f axes, at most %d", text, count, maxSweepAxes)
	}
	*f = nil
	for i := range int(count) {
		*f = append(*f, math.Round((numbers[0]+float64(i)*numbers[2])*1e6)/1e6)
	}
	return nil
}

// rowsFlag is "A:B", where either may be left out. An end of 0 stands for the last row.
type rowsFlag struct{ first, end int }

func (f *rowsFlag) UnmarshalText(text []byte) error {
	from, to, ok := strings.Cut(string(text), ":")
	*f = rowsFlag{}
	var firstErr, endErr error
	if from != "" {
		f.first, firstErr = strconv.Atoi(from)
	}
	if to != "" {
		f.end, endErr = strconv.Atoi(to)
	}
	if !ok || firstErr != nil || endErr != nil || f.first < 0 || to != "" && f.end <= f.first {
		return fmt.Errorf("%q, want A:B such as 90:91, with A at least 0 and below B", text)
	}
	return nil
}

// sizeFlag is a number of bytes, or 0 for "auto". As in Slurm, K, M, G and T are powers of 1,024.
type sizeFlag int

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([KMGT])(?:I?B)?|B)?$`)

func (f *sizeFlag) UnmarshalText(text []byte) error {
	const least, most = 1 << 20, 1 << 50
	if *f = 0; string(text) == "auto" {
		return nil
	}
	size := 0.0
	if match := sizePattern.FindStringSubmatch(strings.ToUpper(string(text))); match != nil {
		size, _ = parseFinite(match[1])
		size = math.Ldexp(size, 10*strings.Index(" KMGT", match[2]))
	}
	if size < least || size > most {
		return fmt.Errorf("%q, want a size from 1M to 1024T, such as 512M or 8G", text)
	}
	*f = sizeFlag(size)
	return nil
}
