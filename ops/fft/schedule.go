package fft

import (
	"cmp"
	"slices"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/ops/internal/op"
)

const (
	maxStages = 4 // the bytes of RADICES in pass.glsl

	// hardwareRadix keeps a thread's points within the registers that full occupancy allows.
	hardwareRadix = 16
	// hardwareThreads is the size of group to aim for, and mostThreads leaves each 128 registers on NVIDIA's GPUs.
	hardwareThreads, mostThreads = 256, 512
	// threadSharedBytes is the most shared memory for each thread at which a GPU keeps enough threads resident to
	// hide its latencies: 1,536 of them in the 128 KiB of two of AMD's compute units.
	threadSharedBytes = 80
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

	pitch, skew, planes int  // of shared memory: see pass.glsl
	staggered           bool // see there too
}

func (b block) points() int { return product(b.radices) }

func (b block) sharedBytes(pointBytes int) int {
	return b.planes * b.columns * b.pitch * pointBytes / 2
}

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
		return softwareBlocks(info, n)
	}
	if inner == 1 {
		if whole, ok := hardwareBlock(info, n, pointBytes, false); ok {
			return []block{whole}
		}
	}
	for _, points := range factorize(n, func(f int) bool {
		_, ok := hardwareBlock(info, f, pointBytes, true)
		return ok
	}) {
		b, _ := hardwareBlock(info, points, pointBytes, true)
		blocks = append(blocks, b)
	}
	return blocks
}

func softwareBlocks(info engine.Info, n int) (blocks []block) {
	mostRadix, mostOdd := 64, 27
	if n <= shortLength {
		mostRadix, mostOdd = 32, 15
	}
	mostRadix = min(mostRadix, cmp.Or(info.Tuning.FFTRadix, mostRadix))
	columns := floorPowerOfTwo(min(softwareThreads, groupLimit(info.Limits)))
	for _, radix := range radicesOf(n, func(f int) bool { return f <= mostRadix && f/(f&-f) <= mostOdd }) {
		blocks = append(blocks, block{radices: []int{radix}, threads: 1, columns: columns, staggered: columns > 8})
	}
	return blocks
}

func groupLimit(l engine.Limits) int { return min(l.GroupInvocations, l.GroupSize[0], mostThreads) }

// hardwareBlock lays out a DFT of some points in one group, and reports whether it fits.
func hardwareBlock(info engine.Info, points, pointBytes int, strided bool) (b block, ok bool) {
	if points > mostThreads*hardwareRadix {
		return b, false
	}
	for _, radices := range hardwareRadices(info, points, strided) {
		if b, ok = layOut(info.Limits, radices, pointBytes, strided); ok {
			break
		}
	}
	return b, ok
}

// hardwareRadices lists ways to cut a DFT into stages, best first. The first radix is the largest.
func hardwareRadices(info engine.Info, points int, strided bool) (ways [][]int) {
	upTo := func(most int) func(int) bool { return func(f int) bool { return f <= most } }
	// Even a short line goes to four threads where it can, so that their loads fill a sector.
	if !strided && points <= hardwareRadix {
		ways = append(ways, factorize(points, upTo(points/4)))
	}
	if tuned := info.Tuning.FFTRadix; tuned != 0 && tuned < hardwareRadix {
		ways = append(ways, radicesOf(points, upTo(tuned)))
	}
	even := radicesOf(points, upTo(hardwareRadix))
	ways = append(ways, even)
	// A larger first radix needs fewer threads.
	for first := even[0] + 1; first <= hardwareRadix; first++ {
		if points%first == 0 {
			ways = append(ways, append([]int{first}, radicesOf(points/first, upTo(first))...))
		}
	}
	return slices.DeleteFunc(ways, func(way []int) bool { return len(way) == 0 || len(way) > maxStages })
}

// layOut shares some stages among a group's threads, and reports whether they fit.
func layOut(l engine.Limits, radices []int, pointBytes int, strided bool) (b block, ok bool) {
	points := product(radices)
	b = block{radices: radices, threads: points / radices[0]}
	b.columns = floorPowerOfTwo(max(1, min(hardwareThreads, groupLimit(l))/b.threads))
	if len(radices) == 1 {
		return b, true
	}
	// Strided columns should lie side by side for half a cache line, and must for a sector.
	fewest := 1
	if strided {
		b.columns, fewest = max(b.columns, bankRowBytes/2/pointBytes), sectorBytes/pointBytes
	}
	// The first stage writes with its radix as the stride, which meets every bank only if it is odd.
	bankRow, span := bankRowBytes/(pointBytes/2), points
	if radices[0]%2 == 0 {
		b.skew, span = bankRow, points+points/bankRow
	}
	for ; b.columns >= fewest; b.columns /= 2 {
		// The threads that one row of banks serves span several columns, which this offset keeps apart.
		offset := b.threads
		if strided {
			offset = max(1, bankRow/b.columns)
		}
		period := bankRow
		if offset == floorPowerOfTwo(offset) {
			period = min(2*offset, bankRow) // any odd multiple does as well
		}
		b.pitch = span + (offset-span)&(period-1)
		// Taking turns costs twice the barriers, so it is for when room is short.
		b.planes = 2
		if b.sharedBytes(pointBytes) > min(l.SharedBytes, threadSharedBytes*b.columns*b.threads) {
			b.planes = 1
		}
		if b.sharedBytes(pointBytes) <= l.SharedBytes && b.columns*b.threads <= groupLimit(l) {
			return b, true
		}
	}
	return b, false
}

// radicesOf is factorize, with every prime allowed since nothing splits it.
func radicesOf(n int, allowed func(radix int) bool) []int {
	return factorize(n, func(f int) bool { return allowed(f) || slices.Contains(primeRadices, f) })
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

// primeRadices are the primes that butterfly.glsl has. 17 is for Rader's method alone.
var primeRadices = []int{2, 3, 5, 7, 11, 13, 17}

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
