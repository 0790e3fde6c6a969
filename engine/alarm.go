package engine

import (
	"fmt"
	"slices"
)

// alarms are the words by which dispatches report that the driver cut their loops short. Only a driver with
// limitsLoops needs them. Each dispatch has its own, so that they call for no barriers.
type alarms struct {
	words   *allocation
	stride  int      // in bytes
	kernels []string // the name of each dispatch
}

// withAlarm returns the uses of one dispatch, with an alarm after them if its kernel has one.
func (r *Recorder) withAlarm(kernel *specialized, uses []use) []use {
	if !kernel.edits.LoopAlarm {
		return uses
	}
	if r.alarms == nil {
		words := &allocation{dev: r.dev, owner: r, role: roleCheck}
		r.alarms = &alarms{words: words, stride: r.dev.physical.info.Limits.BindingAlignment}
		// It is judged first, since loops that were cut short may be why another check fails.
		r.checks = slices.Insert(r.checks, 0, runCheck{copy: words, verdict: r.alarms.verdict, inPlace: true})
	}
	a := r.alarms
	word := region{a.words, a.words.size, 4}
	a.words.size += a.stride
	a.kernels = append(a.kernels, kernel.name)
	return append(slices.Clip(uses), use{word, true})
}

// verdict names the first kernel that raised its alarm, and clears them all for the next run.
func (a *alarms) verdict(status []uint32) error {
	at := slices.Index(status, 1)
	if at < 0 {
		return nil
	}
	d := a.words.dev
	if err := d.zero(a.words.whole()); err != nil {
		return err
	}
	return fmt.Errorf("%s: the results are wrong, since %s ends a thread's loops after 65,535 iterations in all: "+
		"give each thread less to do, or use Mesa 25.0.7 or later", a.kernels[4*at/a.stride], d.info.Driver)
}
