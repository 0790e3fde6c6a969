package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// Kind is a sort of device.
type Kind string

// The kinds, from the most preferred to the least.
const (
	DiscreteGPU   Kind = "discrete"
	IntegratedGPU Kind = "integrated"
	VirtualGPU    Kind = "virtual"
	OtherDevice   Kind = "other"
	CPU           Kind = "cpu" // a software driver
)

// Info describes a device. For an open one it shows what is in force after [Options].
type Info struct {
	Index   int // in the list that Devices returns
	Name    string
	Driver  string    // name and version
	UUID    uuid.UUID // one GPU under two drivers is listed twice, and may have the same UUID in both
	Kind    Kind
	Vulkan  string // the version that the driver implements, such as "1.3.230"
	Variant Variant
	Staging bool // whether the host reaches tensors through staging buffers
	// Outdated marks a lavapipe from before Mesa 26.1, on which ops take several times as long as on a later one.
	Outdated bool

	SubgroupSize int // the driver's default; some vary it from kernel to kernel
	Features     Features
	Limits       Limits
	Tuning       Tuning
}

// Devices lists the devices that can be opened, best first. Software drivers come last.
func Devices() ([]Info, error) {
	inst, err := newInstance(nil)
	if err != nil {
		return nil, wrap("Devices", err)
	}
	defer inst.destroy()
	found, err := inst.physicalDevices()
	var infos []Info
	for _, p := range found {
		infos = append(infos, p.info)
	}
	return infos, wrap("Devices", err)
}

func rank(devices []*physical) {
	kinds := []Kind{DiscreteGPU, IntegratedGPU, VirtualGPU, OtherDevice, CPU}
	slices.SortStableFunc(devices, func(a, b *physical) int {
		order := cmp.Compare(slices.Index(kinds, a.info.Kind), slices.Index(kinds, b.info.Kind))
		if a.info.Kind == CPU {
			// A software driver's subgroup is its SIMD width.
			return cmp.Or(order, cmp.Compare(b.info.SubgroupSize, a.info.SubgroupSize))
		}
		return cmp.Or(order, cmp.Compare(b.info.Limits.MemoryBytes>>30, a.info.Limits.MemoryBytes>>30))
	})
	for i, p := range devices {
		p.info.Index = i
	}
}

// choose returns the best-ranked device that the selector names.
func choose(devices []*physical, selector string) (*physical, error) {
	// Mesa's software driver is known as lavapipe, but calls itself llvmpipe.
	part := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(selector)), "lavapipe", "llvmpipe")
	matches := func(info Info) bool { return strings.Contains(strings.ToLower(info.Name+"\n"+info.Driver), part) }
	if id, err := uuid.Parse(part); err == nil {
		matches = func(info Info) bool { return info.UUID == id }
	} else if index, err := strconv.Atoi(part); err == nil && index < 100 { // "4090" is a name
		matches = func(info Info) bool { return info.Index == index }
	}
	var listed []string
	for _, p := range devices {
		if matches(p.info) {
			return p, nil
		}
		listed = append(listed, fmt.Sprintf("%d: %s", p.info.Index, p.info.Name))
	}
	return nil, fmt.Errorf("%w matches %q; choose from %s", ErrNoDevice, selector, strings.Join(listed, "; "))
}
