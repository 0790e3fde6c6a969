package recon_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

// planRod makes a plan for a scan in which each of four detector rows sees a rod. It absorbs 0.02 in each pixel,
// and lies on an axis at column 70.
func planRod(opts recon.Options) (*recon.Plan, *engine.Device) {
	const angles, rows, bins = 180, 4, 128
	data := recon.ScanData{Rows: rows, Bins: bins}
	for range angles * rows {
		for bin := range bins {
			chord := 2 * math.Sqrt(max(0, 30*30-math.Pow(float64(bin)-70, 2)))
			data.Projections = append(data.Projections, float32(1000*math.Exp(-0.02*chord)))
		}
	}
	scan, err := recon.NewScan(data)
	if err != nil {
		log.Fatal(err)
	}
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	opts.Angles = tomo.HalfTurn(angles)
	plan, err := recon.NewPlan(context.Background(), dev, scan, opts)
	if err != nil {
		log.Fatal(err)
	}
	return plan, dev
}

// A scan from a file starts with OpenScan in place of NewScan, and usually ends with Save.
func Example() {
	ctx := context.Background()
	dev, err := engine.Open(engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	// One detector row sees a rod that absorbs 0.02 in each pixel, on an axis at column 70.
	angles, data := tomo.HalfTurn(180), recon.ScanData{Rows: 1, Bins: 128}
	for range angles {
		for bin := range 128 {
			chord := 2 * math.Sqrt(max(0, 30*30-math.Pow(float64(bin)-70, 2)))
			data.Projections = append(data.Projections, float32(1000*math.Exp(-0.02*chord)))
		}
	}
	scan, err := recon.NewScan(data)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := recon.NewPlan(ctx, dev, scan, recon.Options{Angles: angles})
	if err != nil {
		log.Fatal(err)
	}
	_, err = plan.Stream(ctx, func(slice []float32, _ int) error {
		fmt.Printf("axis %.1f, density %.3f\n", plan.Info().Axis, slice[64*128+64])
		return nil
	}, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	// Output: axis 70.0, density 0.020
}

func ExampleOpenScan() {
	scan, err := recon.OpenScan("frames/proj_*.tif", recon.ScanOptions{Flats: "flat.tif", Darks: "dark.tif"})
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Println("there is no such scan here")
		return
	} else if err != nil {
		log.Fatal(err)
	}
	defer scan.Close()
	fmt.Println(scan.Shape())
	// Output: there is no such scan here
}

func ExampleEvent() {
	_, dev := planRod(recon.Options{OnEvent: func(e recon.Event) {
		if e.Kind == recon.OpenBeamFound {
			fmt.Println("normalised by", e.Values["open_beam"])
		}
	}})
	defer dev.Close()
	// Output: normalised by 1000
}

// Shards may run at once, on any machines that share the folder.
func ExamplePlan_Save() {
	plan, dev := planRod(recon.Options{})
	defer dev.Close()
	dir, err := os.MkdirTemp("", "slices")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	for shard := range 2 {
		if _, err := plan.Save(context.Background(), dir, recon.SaveOptions{Shard: shard, Shards: 2}); err != nil {
			log.Fatal(err)
		}
		status, err := recon.CheckFolder(dir)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("missing:", status.Missing)
	}
	// Output:
	// missing: [slice_00002.tif slice_00003.tif]
	// missing: []
}

// A wrong axis smears the rod's edge. This pixel lies 26 from the middle, inside the true rod.
func ExamplePlan_Sweep() {
	plan, dev := planRod(recon.Options{})
	defer dev.Close()
	axes := []float64{60, 70}
	_, err := plan.Sweep(context.Background(), func(slice []float32, i int) error {
		fmt.Printf("axis %v: right density: %t\n", axes[i], math.Abs(float64(slice[64*128+90])-0.02) < 0.001)
		return nil
	}, 0, axes)
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// axis 60: right density: false
	// axis 70: right density: true
}
