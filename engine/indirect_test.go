package engine_test

import (
	"math"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestIndirectDispatchRunsTheCountedGroupsOnceEach(t *testing.T) {
	size := [3]int{82, 8, 5}
	most := engine.Grid{80, 7, 4} // past the floor's group count on every axis
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		var count engine.Param[[3]uint32]
		visits := gputest.Output[uint32](t, dev, size[2], size[1], size[0])
		for axes := 1; axes <= 3; axes++ {
			program := record(t, dev, func(r *engine.Recorder) {
				r.Zero(visits)
				r.DispatchIndirect(kernel("visit"), engine.Varying[uint32](r, &count).Slice(0, axes), most[:axes], size, visits)
			})
			for _, threads := range [][3]uint32{{3, 2, 1}, {75, 6, 4}, {0, 3, 3}, {5, 5, 0}, {math.MaxUint32, 1 << 31, 9}, {74, 5, 3}} {
				count.Set(threads)
				gputest.Check(t, program.Run(t.Context()))
				end := [3]int{1, 1, 1}
				for axis := range axes {
					end[axis] = min(int(threads[axis]), most[axis])
				}
				end[0] += end[0] % 2 // whole groups
				want := make([]uint32, visits.Len())
				for i := range want {
					if i%size[0] < end[0] && i/size[0]%size[1] < end[1] && i/size[0]/size[1] < end[2] {
						want[i] = 1
					}
				}
				wantContents(t, visits, want)
			}
		}
	})
}

func TestAKernelMayChangeItsOwnCount(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		visits := gputest.Input(t, dev, []uint32{2, 0, 0, 0, 0, 0})
		gputest.Run(t, dev, func(r *engine.Recorder) {
			for range 4 { // with counts of 2, 3, 4 and 5
				r.DispatchIndirect(kernel("visit"), visits.Slice(0, 1), engine.Grid{6}, [3]int{6, 1, 1}, visits)
			}
		})
		wantContents(t, visits, []uint32{6, 4, 3, 3, 1, 1})
	})
}

func TestMisuseOfIndirectDispatchIsAnError(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: gputest.Floor})
	words := alloc[uint32](t, dev, 3)
	indirect := func(count *engine.Tensor[uint32], most ...int) func(*engine.Recorder) {
		return func(r *engine.Recorder) { r.DispatchIndirect(kernel("visit"), count, most, [3]int{}, words) }
	}
	gputest.WantRecordError(t, dev, indirect(nil, 1), "visit: count: the tensor is nil")
	gputest.WantRecordError(t, dev, indirect(words, 1), "count has 3 elements")
	gputest.WantRecordError(t, dev, indirect(words, 1<<30, 1<<30, 1<<30), "at most 262144")
}
