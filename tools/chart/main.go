// Chart draws the first table of a Markdown page, as `make bench` prints it, so that the figures stand in one place.
// The axis is logarithmic and the bars start at 1, so a loss looks as large as the same gain.
// It is a module of its own, which keeps the plotting library out of Scoria's.
//
// usage: chart PAGE PNG
package main

import (
	"errors"
	"fmt"
	"image/color"
	"log"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// bar is one row of the table. Its numbers are the base 2 logarithms of ratios.
type bar struct {
	label                string
	median, lower, upper float64
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: chart PAGE PNG")
	}
	page, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	bars, err := barsOf(firstTable(string(page)))
	if err != nil {
		log.Fatalf("%s: %v", os.Args[1], err)
	}
	if err := draw(bars, os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// firstTable returns each row's cells by the titles of their columns.
func firstTable(page string) (rows []map[string]string) {
	var titles []string
	for line := range strings.Lines(regexp.MustCompile(`(?m)(^\|.*\n)+`).FindString(page)) {
		cells := strings.Split(line, "|")
		if titles == nil {
			titles = cells
			continue
		}
		row := map[string]string{}
		for i := range min(len(cells), len(titles)) {
			row[strings.TrimSpace(titles[i])] = strings.TrimSpace(cells[i])
		}
		if !strings.HasPrefix(row["Workload"], "---") {
			rows = append(rows, row)
		}
	}
	return rows
}

func barsOf(rows []map[string]string) (bars []bar, err error) {
	if len(rows) == 0 {
		return nil, errors.New("there is no table")
	}
	for _, row := range rows {
		lower, upper, _ := strings.Cut(row["Quartiles"], " to ")
		var logs [3]float64
		for i, text := range []string{row["Ratio"], lower, upper} {
			ratio, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
			if err != nil || !(ratio > 0) {
				return nil, fmt.Errorf("%q has the ratio %q and the quartiles %q, want the like of 1.2 and 1.1 to 1.3",
					row["Workload"], row["Ratio"], row["Quartiles"])
			}
			logs[i] = math.Log2(ratio)
		}
		title, _, _ := strings.Cut(row["Workload"], " (`")
		title = strings.ReplaceAll(title, "`", "")
		bars = append(bars, bar{title + "\n  beside " + row["Peer"], logs[0], logs[1], logs[2]})
	}
	return bars, nil
}

func draw(bars []bar, path string) error {
	slices.Reverse(bars) // they count from the bottom
	p := plot.New()
	p.X.Label.Text = "The peer's time ÷ Scoria's: median and quartiles"
	p.X.Tick.Marker = plot.TickerFunc(powersOfTwo)
	gains, losses := make(plotter.Values, len(bars)), make(plotter.Values, len(bars))
	lines := []plotter.XYs{{{X: 0, Y: -0.5}, {X: 0, Y: float64(len(bars)) - 0.5}}}
	var labels []string
	for i, b := range bars {
		gains[i], losses[i] = max(b.median, 0), min(b.median, 0)
		lines = append(lines, plotter.XYs{{X: b.lower, Y: float64(i)}, {X: b.upper, Y: float64(i)}})
		labels = append(labels, b.label)
	}
	err := errors.Join(
		addBars(p, "Scoria is faster", gains, color.RGBA{R: 86, G: 148, B: 200, A: 255}),
		addBars(p, "Scoria is slower", losses, color.RGBA{R: 226, G: 124, B: 70, A: 255}))
	if err != nil {
		return err
	}
	for _, ends := range lines {
		line, err := plotter.NewLine(ends)
		if err != nil {
			return err
		}
		p.Add(line)
	}
	p.X.Min, p.X.Max = math.Floor(p.X.Min), math.Ceil(p.X.Max)
	p.Legend.Top = true
	p.NominalY(labels...)
	return p.Save(640, vg.Length(50+30*len(bars)), path)
}

func addBars(p *plot.Plot, legend string, values plotter.Values, colour color.Color) error {
	chart, err := plotter.NewBarChart(values, 16)
	if err != nil {
		return err
	}
	chart.Horizontal, chart.Color, chart.LineStyle.Width = true, colour, 0
	p.Add(chart)
	p.Legend.Add(legend, chart)
	return nil
}

func powersOfTwo(least, most float64) (ticks []plot.Tick) {
	for power := math.Ceil(least); power <= most; power++ {
		ticks = append(ticks, plot.Tick{Value: power, Label: fmt.Sprint(math.Exp2(power))})
	}
	return ticks
}
