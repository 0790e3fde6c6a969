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
	tuned := gpu(48<<10, 1024)
	tuned.Tuning.FFTRadix = 8
	for _, info := range []engine.Info{gpu(16<<10, 128), gpu(48<<10, 1024), gpu(64<<10, 1024), tuned} {
		for n := 1; n <= 8192; n++ {
			for i := 0; i < 4 && isSmooth(n); i++ {
				inner, pointBytes, points := 1+i%2, 8<<(i/2), 1
				for _, b := range schedule(info, n, inner, pointBytes) {
					points *= b.points()
					if !fits(b, info.Limits, pointBytes) {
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

func fits(b block, l engine.Limits, pointBytes int) bool {
	last := b.points() - 1
	if b.skew != 0 {
		last += last / b.skew
	}
	tileFits := len(b.radices) == 1 || last < b.pitch && b.sharedBytes(pointBytes) <= l.SharedBytes
	return tileFits && b.threads*b.columns <= l.GroupInvocations && b.registers() <= 2*hardwareRadix
}

func TestPassCounts(t *testing.T) {
	for _, radix := range []int{0, 8} {
		info := gpu(48<<10, 1024)
		info.Tuning.FFTRadix = radix
		for _, c := range []struct{ n, inner, passes int }{
			{8192, 1, 1}, {6400, 1, 1}, {3000, 1, 1}, {1 << 22, 1, 2}, {1 << 24, 1, 3},
			{2048, 1, 1}, {2048, 2048, 1}, {4096, 4096, 2},
		} {
			if blocks := schedule(info, c.n, c.inner, 8); len(blocks) != c.passes {
				t.Errorf("%+v, radix %d: got %+v", c, radix, blocks)
			}
		}
		filter := chain[float32]{convolution: byResponse, blocks: schedule(info, 2*4096, 1, 8)}
		if passes := filter.passes(rowPairs, rowPairs); len(passes) != 1 {
			t.Errorf("the filter for 4,096 bins, radix %d: got %+v", radix, passes)
		}
	}
}

func TestChoiceOfConvolution(t *testing.T) {
	hardware, software := gpu(48<<10, 1024), gpu(32<<10, 1024)
	software.Variant = engine.Software
	for _, c := range []struct {
		info          engine.Info
		length, inner int
		want          convolution
	}{
		{software, 1021, 1, byRader},
		{software, 1019, 1, byChirp}, // 1,018 is twice a prime
		{software, 31 * 31, 1, byChirp},
		{hardware, 1021, 1, byChirp}, // one pass either way, and in order
		{hardware, 1021, 64, byRader},
		{hardware, 7681, 1, byRader}, // one pass for three
	} {
		c.info.Limits.BindingBytes = 128 << 20
		if got := newAxis[float32](c.info, 1, c.length, c.inner).convolution; got != c.want {
			t.Errorf("%s, %d x %d: convolution %d, want %d", c.info.Variant, c.length, c.inner, got, c.want)
		}
	}
}
