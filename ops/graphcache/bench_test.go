package graphcache_test

import (
	"cmp"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/gputest"
	"github.com/scoria/scoria/ops/graphcache"
)

// BenchmarkHits times rounds in which every key hits, from host keys to a result on the device.
func BenchmarkHits(b *testing.B) {
	constant := func(degree int) func(int64) int { return func(int64) int { return degree } }
	for _, c := range []struct {
		name           string
		vertices, keys int
		degree         func(key int64) int
	}{
		{"regular", 200_000, 100_000, constant(25)},
		{"tenfold", 2_000_000, 100_000, constant(25)},
		{"uneven", 200_000, 100_000, func(key int64) int { return int(key % 51) }},
		{"spread", 40_000, 40_000, constant(25)},
		{"hub", 1, 1, constant(1_000_000)},
		{"small", 200_000, 1000, constant(25)},
	} {
		b.Run(c.name, func(b *testing.B) {
			dev, err := engine.Open(engine.Options{Device: gputest.Drivers[0], NoCache: true})
			gputest.Check(b, err)
			defer dev.Close()
			g := graph{graphcache.Options{Offsets: graphcache.Int32, Edges: []graphcache.Type{graphcache.Int32, graphcache.Float32}}, c.degree}
			all := span(0, int64(c.vertices))
			for _, key := range all {
				g.Capacity += g.degree(key)
			}
			cache, err := graphcache.New(dev, g.Options)
			gputest.Check(b, err)
			defer cache.Close()
			for first := 0; first < len(all); first += 100_000 {
				result, err := cache.Get(b.Context(), g.keys(all[first:min(first+100_000, len(all))]), g.fetch)
				gputest.Check(b, err)
				result.Close()
			}
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			keys := g.keys(all[:c.keys])

			best := map[string]time.Duration{}
			for b.Loop() {
				var profile engine.Profile
				start := time.Now()
				result, err := cache.Get(engine.WithProfile(b.Context(), &profile), keys, g.fetch)
				gputest.Check(b, err)
				result.Close()
				for _, step := range append(profile.Steps(), engine.StepTime{Name: "round", Time: time.Since(start)}) {
					best[step.Name] = min(step.Time, cmp.Or(best[step.Name], step.Time))
				}
			}
			delete(best, "graphcache/rehash") // only in the first round
			for name, least := range best {
				if least > best["round"]/100 {
					b.ReportMetric(least.Seconds()*1e3, "best-"+name+"-ms")
				}
			}
		})
	}
}
