// Chart draws the first table of a Markdown page as bars, so that the figures stand in one place.
// It is a module of its own, which keeps the plotting library out of Scoria's.
//
// usage: chart PAGE PNG
package main

import (
	"fmt"
	"image/color"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// A row is: workload, peer, the peer's time, and a time for each driver.
const firstDriver = 3

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: chart PAGE PNG")
	}
	page, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = draw(firstTable(string(page)), os.Args[2])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func firstTable(page string) (rows [][]string) {
	for line := range strings.Lines(regexp.MustCompile(`(?m)(^\|.*\n)+`).FindString(page)) {
		rows = append(rows, strings.Split(strings.Trim(strings.ReplaceAll(line, "`", ""), "| \n"), " | "))
	}
	return rows
}

func milliseconds(cell string) (float64, error) {
	number, _, _ := strings.Cut(strings.ReplaceAll(cell, ",", ""), " ")
	return strconv.ParseFloat(number, 64)
}

func draw(table [][]string, path string) error {
	colours := []color.Color{color.RGBA{196, 64, 32, 255}, color.RGBA{232, 160, 96, 255}, color.Gray{150}}
	if len(table) < 3 || len(table[0]) < firstDriver+len(colours) {
		return fmt.Errorf("the page has no table with times for %d drivers", len(colours))
	}
	header, rows := table[0], table[2:]
	slices.Reverse(rows) // bars count from the bottom
	p := plot.New()
	p.X.Label.Text = "The peer's time ÷ Scoria's. Past the line, Scoria is faster"
	for driver, colour := range colours {
		var ratios plotter.Values
		for _, row := range rows {
			peer, peerErr := milliseconds(row[firstDriver-1])
			ours, oursErr := milliseconds(row[firstDriver+driver])
			if peerErr != nil || oursErr != nil {
				return fmt.Errorf("the row %q has a time that is no number", row)
			}
			ratios = append(ratios, peer/ours)
		}
		bars, err := plotter.NewBarChart(ratios, 9)
		if err != nil {
			return err
		}
		bars.Horizontal, bars.Color, bars.LineStyle.Width, bars.Offset = true, colour, 0, vg.Length(9*(1-driver))
		p.Add(bars)
		p.Legend.Add(header[firstDriver+driver], bars)
	}
	even, err := plotter.NewLine(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: float64(len(rows)) - 0.5}})
	if err != nil {
		return err
	}
	p.Add(even)
	var labels []string
	for _, row := range rows {
		labels = append(labels, row[0]+" against "+row[1])
	}
	p.NominalY(labels...)
	return p.Save(560, 300, path)
}
