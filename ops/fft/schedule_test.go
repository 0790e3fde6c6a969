package fft

import (
	"testing"

	"github.com/scoria/scoria/engine"
)

func gpu(sharedBytes, threads int) engine.Info {
	limits := engine.Limits{SharedBytes: sharedBytes, GroupInvocations: threads, GroupSize: [3]int{threads, 1, 1}}
	return engine.Info{Variant: engine.Hardware, Limits: limits}
}

// No driver here has the limits of a real GPU, so the layouts for those are checked on the host.
func TestBlocksFitTheDevice(t *testing.T) {
	for _, info := range []engine.Info{gpu(16<<10, 128), gpu(48<<10, 1024), gpu(64<<10, 1024)} {
		for n := 1; n <= 8192; n++ {
			for i := 0; i < 4 && isSmooth(n); i++ {
				inner, pointBytes, points := 1+i%2, 8<<(i/2), 1
				for _, b := range schedule(info, n, inner, pointBytes) {
					points *= b.points()
					last := b.points() - 1
					if b.skewed {
						last += last / 16
					}
					tileFits := len(b.radices) == 1 || last < b.pitch && b.columns*b.pitch*pointBytes <= info.Limits.SharedBytes
					if !tileFits || b.threads*b.columns > info.Limits.GroupInvocations || b.registers() > 2*hardwareRadix {
						t.Errorf("length %d: block %+v does not fit %+v", n, b, info.Limits)
					}
				}
				if points != n {
					t.Errorf("length %d: the blocks make %d", n, points)
				}
			}
		}
	}
}

func TestPassCounts(t *testing.T) {
	for _, c := range []struct{ n, inner, passes int }{
		{4096, 1, 1}, {3000, 1, 1}, {1 << 20, 1, 2}, {1 << 24, 1, 3}, {1024, 1024, 1}, {4096, 4096, 2},
	} {
		if blocks := schedule(gpu(48<<10, 1024), c.n, c.inner, 8); len(blocks) != c.passes {
			t.Errorf("%+v: got %+v", c, blocks)
		}
	}
}
