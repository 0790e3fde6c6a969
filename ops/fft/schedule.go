package fft

import (
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	maxStages = 4 // the bytes of RADICES in pass.glsl

	// hardwareRadix keeps a thread's points within the registers that full occupancy allows.
	hardwareRadix = 16
	// hardwareThreads is the size of group to aim for.
	hardwareThreads = 256
	// bankRowBytes is one row of shared memory's banks, and a line of a GPU's cache.
	bankRowBytes = 128
	// sectorBytes is the least that a GPU moves to or from its memory.
	sectorBytes = 32

	softwareThreads = 64
	// shortLength is the longest transform that is not worth the time that the largest butterflies take to compile.
	shortLength = 512
)

// block is the shape of one pass: the DFT that it does, and how a group shares out the work.
type block struct {
	radices []int
	threads int // for each column
	columns int // in each group
	pitch   int // between columns in shared memory

	skewed, staggered bool // see pass.glsl
}

func (b block) points() int { return product(b.radices) }

func (b block) registers() (most int) {
	for _, radix := range b.radices {
		most = max(most, op.CeilDiv(b.points()/radix, b.threads)*radix)
	}
	return most
}

// schedule splits a smooth length into passes, for points of pointBytes that lie inner apart.
//
// A software driver pays for every load and store, shared memory or not, and compiles slowly. So each of its
// passes is one large butterfly, and a few dozen kernels serve all lengths. A GPU pays for trips to its
// memory, and each of its passes does as much as shared memory holds.
func schedule(info engine.Info, n, inner, pointBytes int) (blocks []block) {
	if info.Variant == engine.Software {
		return softwareBlocks(info.Limits, n)
	}
	if inner == 1 {
		if whole, ok := hardwareBlock(info.Limits, n, pointBytes, false); ok {
			return []block{whole}
		}
	}
	for _, points := range factorize(n, func(f int) bool {
		_, ok := hardwareBlock(info.Limits, f, pointBytes, true)
		return ok
	}) {
		b, _ := hardwareBlock(info.Limits, points, pointBytes, true)
		blocks = append(blocks, b)
	}
	return blocks
}

func softwareBlocks(l engine.Limits, n int) (blocks []block) {
	mostRadix, mostOdd := 64, 27
	if n <= shortLength {
		mostRadix, mostOdd = 32, 15
	}
	columns := floorPowerOfTwo(min(softwareThreads, groupLimit(l)))
	for _, radix := range factorize(n, func(f int) bool { return f <= mostRadix && f/(f&-f) <= mostOdd }) {
		blocks = append(blocks, block{radices: []int{radix}, threads: 1, columns: columns, pitch: 1, staggered: columns > 8})
	}
	return blocks
}

func groupLimit(l engine.Limits) int { return min(l.GroupInvocations, l.GroupSize[0]) }

// hardwareBlock lays out a DFT of some points in one group, and reports whether it fits.
func hardwareBlock(l engine.Limits, points, pointBytes int, strided bool) (b block, ok bool) {
	if points*pointBytes > l.SharedBytes && points > hardwareRadix {
		return b, false
	}
	// Even a short line goes to four threads where it can, so that their loads fill a sector.
	if !strided && points <= hardwareRadix {
		b.radices = factorize(points, func(f int) bool { return 4*f <= points })
	}
	if b.radices == nil {
		b.radices = factorize(points, func(f int) bool { return f <= hardwareRadix })
	}
	b.threads, b.pitch = points/b.radices[0], 1
	b.columns = floorPowerOfTwo(max(1, min(hardwareThreads, groupLimit(l))/b.threads))
	if len(b.radices) == 1 {
		return b, true
	}
	// Strided columns should lie side by side for half a cache line, and must for a sector.
	bankRow, fewest := bankRowBytes/pointBytes, 1
	if strided {
		b.columns, fewest = max(b.columns, bankRow/2), sectorBytes/pointBytes
	}
	// The first stage writes with its radix as the stride, which meets every bank only if it is odd.
	b.skewed = b.radices[0]%2 == 0
	for ; b.columns >= fewest; b.columns /= 2 {
		// The threads that one row of banks serves span several columns, which this offset keeps apart.
		offset := b.threads
		if strided {
			offset = max(1, bankRow/b.columns)
		}
		b.pitch = points
		if b.skewed {
			b.pitch += points / 16
		}
		b.pitch += (offset - b.pitch) & (bankRow - 1)
		if b.columns*b.pitch*pointBytes <= l.SharedBytes && b.columns*b.threads <= groupLimit(l) {
			return b, len(b.radices) <= maxStages
		}
	}
	return b, false
}

// factorize writes n as the fewest allowed factors, as even in size as can be, largest first.
// It returns nil if there is no way, and [1] for 1.
func factorize(n int, allowed func(factor int) bool) []int {
	if n == 1 {
		return []int{1}
	}
	factors := slices.DeleteFunc(divisors(n), func(f int) bool { return f == 1 || !allowed(f) })
	known := map[int][]int{1: {}}
	var best func(n int) []int
	best = func(n int) []int {
		found, ok := known[n]
		if ok {
			return found
		}
		for _, f := range factors {
			if n%f != 0 || best(n/f) == nil {
				continue
			}
			way := append([]int{f}, best(n/f)...)
			slices.SortFunc(way, func(a, b int) int { return b - a })
			if found == nil || len(way) < len(found) || len(way) == len(found) && slices.Compare(way, found) < 0 {
				found = way
			}
		}
		known[n] = found
		return found
	}
	return best(n)
}

func divisors(n int) (all []int) {
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			all = append(all, d, n/d)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// isSmooth reports whether a positive n has no prime factor above 13.
func isSmooth(n int) bool {
	for _, p := range []int{2, 3, 5, 7, 11, 13} {
		for n%p == 0 {
			n /= p
		}
	}
	return n == 1
}

func product(factors []int) int {
	all := 1
	for _, f := range factors {
		all *= f
	}
	return all
}

func floorPowerOfTwo(n int) int {
	for n&(n-1) != 0 {
		n &= n - 1
	}
	return n
}
