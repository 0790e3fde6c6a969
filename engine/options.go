package engine

import (
	"fmt"
	"log/slog"
	"math/bits"
)

// Options say which device to open, and how. The zero value opens the best one.
type Options struct {
	// Device is an index into [Devices], a UUID, or part of a device's or driver's name in any case.
	// If empty, the environment variable SCORIA_DEVICE is used, and then the first of [Devices].
	Device string

	// CacheDir holds compiled pipelines and tunings between runs. It defaults to "scoria" in the user's cache folder.
	CacheDir string
	// NoCache keeps compiled pipelines off the disk.
	NoCache bool

	// Tuning, if set, is used in place of the one that [Device.SaveTuning] kept. Its zero value gives the defaults,
	// as SCORIA_TUNING=off in the environment does for a nil one.
	Tuning *Tuning

	// Logger hears of events that cost speed, such as a discarded cache. Nil is silent.
	Logger *slog.Logger

	// Validate turns on the Khronos validation layer, with synchronization checks, and is called with each
	// of its messages, from any goroutine. It also fills new scratch memory with NaN.
	Validate func(message string)

	// Compiled is called with each kernel that the driver compiles, from any goroutine. It must not use the device.
	// Setting it asks the driver for statistics, and keeps compiled pipelines off the disk.
	Compiled func(CompiledKernel)

	// The rest make a device act as a lesser or different one, so that a test on a software driver
	// reaches the code that other hardware will run.

	// Limits tightens the device's limits. A zero field, or one looser than the device's, has no effect.
	Limits Limits
	// Hide lists features to treat as missing.
	Hide Features
	// ForceStaging copies through staging buffers, as on a discrete GPU, where memory could be mapped.
	ForceStaging bool
	// Variant overrides the choice of kernels.
	Variant Variant
	// AsMoltenVK works around MoltenVK's faults on any driver, so that Compiled gets the SPIR-V that Metal would.
	AsMoltenVK bool
}

// Variant is a family of kernels tuned for one sort of device. Every variant runs on every device.
type Variant string

// The variants.
const (
	// Hardware kernels use many light threads, coalesced loads and shared memory.
	Hardware Variant = "hardware"
	// Software kernels use few heavy threads, and spend arithmetic to save loads and barriers.
	Software Variant = "software"
)

func (v Variant) check() error {
	if v != "" && v != Hardware && v != Software {
		return fmt.Errorf("variant %q, want %q or %q", v, Hardware, Software)
	}
	return nil
}

// Limits are the bounds within which programs must stay. The engine checks them when recording.
type Limits struct {
	MemoryBytes      int // the memory that kernels reach at full speed; as an option, a cap on what the engine allocates
	TensorBytes      int // one tensor
	BindingBytes     int // one tensor, or view, bound as a storage buffer
	UniformBytes     int // the same for a uniform buffer
	BindingAlignment int // a view that starts between multiples of this many bytes is bound through a copy
	Bindings         int // buffers in one kernel
	SampledImages    int // sampled images in one kernel
	StorageImages    int // storage images in one kernel
	PushBytes        int // push constants of one kernel
	SharedBytes      int // shared memory of one group
	GroupInvocations int // threads in one group

	GroupSize  [3]int // threads along each axis of a group
	GroupCount [3]int // groups along each axis, past which a dispatch is split

	// SubmissionWork is the sum of [Kernel.Work] over all threads past which a program is cut into several
	// submissions, to keep a display GPU's watchdog quiet. It goes with the device's likely speed, from 2^31 on
	// a phone's GPU to 2^38 on the largest cards. As an option it may also be raised.
	SubmissionWork int
}

// maxAlignment is the largest binding alignment and non-coherent atom that Vulkan allows.
// Every allocation starts and ends on a multiple of it.
const maxAlignment = 256

func (l Limits) tightened(by Limits) Limits {
	lower := func(limit *int, to int) {
		if to > 0 {
			*limit = min(*limit, to)
		}
	}
	lower(&l.MemoryBytes, by.MemoryBytes)
	lower(&l.TensorBytes, by.TensorBytes)
	l.TensorBytes = max(l.TensorBytes/maxAlignment, 1) * maxAlignment
	lower(&l.BindingBytes, by.BindingBytes)
	lower(&l.BindingBytes, l.TensorBytes)
	lower(&l.UniformBytes, by.UniformBytes)
	lower(&l.Bindings, by.Bindings)
	lower(&l.SampledImages, by.SampledImages)
	lower(&l.StorageImages, by.StorageImages)
	lower(&l.PushBytes, by.PushBytes)
	lower(&l.SharedBytes, by.SharedBytes)
	lower(&l.GroupInvocations, by.GroupInvocations)
	for axis := range 3 {
		lower(&l.GroupSize[axis], by.GroupSize[axis])
		lower(&l.GroupCount[axis], by.GroupCount[axis])
	}
	l.BindingAlignment = max(l.BindingAlignment, by.BindingAlignment)
	if by.SubmissionWork > 0 {
		l.SubmissionWork = by.SubmissionWork
	}
	return l
}

func (o Options) check() error {
	if err := o.Variant.check(); err != nil {
		return err
	}
	if a := o.Limits.BindingAlignment; a < 0 || a > maxAlignment || bits.OnesCount(uint(a)) > 1 {
		return fmt.Errorf("binding alignment %d, want a power of two up to %d", a, maxAlignment)
	}
	if o.Tuning != nil {
		return o.Tuning.check()
	}
	return nil
}
