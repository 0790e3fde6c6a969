// Package preview draws float32 images as contrast-scaled 8-bit pictures.
package preview

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"slices"
)

const (
	// clipped is the share of values that saturates at each end, so that a few
	// hot pixels do not flatten the picture.
	clipped = 0.002
	// maxSamples bounds the values sorted to find the percentiles.
	maxSamples = 1 << 18
	// gap is the pixels between panels.
	gap = 8
)

// A Plane is an image in rows, from the top.
type Plane struct {
	Data          []float32
	Height, Width int
}

// WritePNG encodes what Render draws.
func WritePNG(w io.Writer, planes ...Plane) error {
	img, err := Render(planes...)
	if err != nil {
		return err
	}
	return png.Encode(w, img)
}

// Render draws planes from left to right, one pixel for each value, centred
// vertically on black. All share one grey scale, from the 0.2nd to the 99.8th
// percentile of their finite values. NaN is black and a constant is mid-grey.
func Render(planes ...Plane) (*image.Gray, error) {
	if len(planes) == 0 {
		return nil, errors.New("preview: no image to draw")
	}
	width, height := -gap, 0
	for _, p := range planes {
		if p.Height <= 0 || p.Width <= 0 || len(p.Data)%p.Width != 0 || len(p.Data)/p.Width != p.Height {
			return nil, fmt.Errorf("preview: cannot draw %d values as %d rows of %d", len(p.Data), p.Height, p.Width)
		}
		width, height = width+gap+p.Width, max(height, p.Height)
	}
	black, white := contrast(planes)
	scale := 255 / (white - black)
	img := image.NewGray(image.Rect(0, 0, width, height))
	left := 0
	for _, p := range planes {
		top := (height - p.Height) / 2
		for y := range p.Height {
			row := img.Pix[img.PixOffset(left, top+y):]
			for x, v := range p.Data[y*p.Width:][:p.Width] {
				if level := (float64(v) - black) * scale; level > 0 { // false for NaN
					row[x] = uint8(min(level+0.5, 255))
				}
			}
		}
		left += p.Width + gap
	}
	return img, nil
}

// contrast returns the values drawn as black and white; black is the lower.
func contrast(planes []Plane) (black, white float64) {
	total := 0
	for _, p := range planes {
		total += len(p.Data)
	}
	stride := total/maxSamples + 1
	lowest, highest := math.Inf(1), math.Inf(-1)
	var samples []float64
	for _, p := range planes {
		step := stride
		for gcd(step, p.Width) != 1 { // or some columns would never be sampled
			step++
		}
		wait := 0
		for _, value := range p.Data {
			v := float64(value)
			if math.IsNaN(v) || math.IsInf(v, 0) {
				continue
			}
			lowest, highest = min(lowest, v), max(highest, v)
			if wait--; wait < 0 {
				samples, wait = append(samples, v), step-1
			}
		}
	}
	if len(samples) == 0 {
		return 0, 1
	}
	slices.Sort(samples)
	tail := int(clipped * float64(len(samples)))
	if black, white = samples[tail], samples[len(samples)-1-tail]; black < white {
		return black, white
	}
	if lowest < highest { // a small feature on a flat ground
		return lowest, highest
	}
	margin := max(math.Abs(lowest), 1)
	return lowest - margin, lowest + margin
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
