package preview

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

// Plot draws a curve of values from -1 to 1, with a line at 0 and a dotted one down the index mark.
func Plot(curve []float64, mark float64, width, height int) *image.Gray {
	const ground, rule, ink = 32, 96, 255
	img := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.NewUniform(color.Gray{Y: ground}), image.Point{}, draw.Src)
	column := func(index float64) int {
		return int(math.Round(index * float64(width-1) / float64(max(len(curve)-1, 1))))
	}
	row := func(value float64) int { return int(math.Round((1 - min(max(value, -1), 1)) / 2 * float64(height-1))) }
	for x := range width {
		img.SetGray(x, row(0), color.Gray{Y: rule})
	}
	for y := 0; y < height; y += 2 {
		img.SetGray(column(mark), y, color.Gray{Y: 2 * rule})
	}
	for i := 1; i < len(curve); i++ {
		for step := 0; step <= height && !math.IsNaN(curve[i-1]+curve[i]); step++ {
			share := float64(step) / float64(height)
			img.SetGray(column(float64(i-1)+share), row(curve[i-1]+share*(curve[i]-curve[i-1])), color.Gray{Y: ink})
		}
	}
	return img
}

// Beneath returns a picture with some panels in a row below it.
func Beneath(picture *image.Gray, panels []*image.Gray) *image.Gray {
	placed, whole := []image.Rectangle{}, picture.Rect
	corner := image.Pt(0, picture.Rect.Dy()+gap)
	for _, panel := range panels {
		placed = append(placed, panel.Rect.Add(corner))
		whole = whole.Union(panel.Rect.Add(corner))
		corner.X += panel.Rect.Dx() + gap
	}
	sheet := image.NewGray(whole)
	draw.Draw(sheet, picture.Rect, picture, image.Point{}, draw.Src)
	for i, panel := range panels {
		draw.Draw(sheet, placed[i], panel, image.Point{}, draw.Src)
	}
	return sheet
}
