package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
)

const gap = 8 // pixels between panels

// sheet is a row of square panels.
type sheet struct{ *image.RGBA }

func newSheet(panels int) sheet {
	s := sheet{image.NewRGBA(image.Rect(0, 0, panels*(side+gap)-gap, side))}
	draw.Draw(s, s.Bounds(), image.Black, image.Point{}, draw.Src)
	return s
}

func (s sheet) plot(panel, x, y int, red, green, blue float32) {
	level := func(v float32) uint8 { return uint8(255*min(max(v, 0), 1) + 0.5) }
	s.SetRGBA(panel*(side+gap)+x, y, color.RGBA{level(red), level(green), level(blue), 255})
}

func (s sheet) drawCloud(panel int, centres, colours []float32) {
	for i := range cloudPoints {
		x, y := int(centres[i]*(side-1)), int(centres[cloudPoints+i]*(side-1))
		for dot := range 4 {
			s.plot(panel, x+dot%2, y+dot/2, colours[i], colours[cloudPoints+i], colours[2*cloudPoints+i])
		}
	}
}

// drawMap stretches an image of shape [rows, cols, channels] over a panel.
func (s sheet) drawMap(panel int, data []float32, rows, cols int) {
	for y := range side {
		for x := range side {
			cell := data[channels*(y*rows/side*cols+x*cols/side):]
			s.plot(panel, x, y, cell[0], cell[1], cell[2])
		}
	}
}

func (s sheet) save(path string) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, s.RGBA); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}
