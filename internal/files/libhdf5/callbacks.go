package libhdf5

import (
	"fmt"
	"regexp"
	"strings"
	"structs"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// collected gathers what the callbacks see. Callbacks are never freed, so each
// is made once.
var collected []string

// errorRecord is H5E_error2_t.
type errorRecord struct {
	_           structs.HostLayout
	_           [3]ID
	_           uint32
	_           [2]*byte
	description *byte
}

var collectError = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_ uintptr, record *errorRecord, _ uintptr) uintptr {
		collected = append(collected, GoString(record.description))
		return 0
	})
})

var collectName = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_ uintptr, name *byte, _, _ uintptr) uintptr {
		collected = append(collected, GoString(name))
		return 0
	})
})

// systemErrorPattern picks the gist from the dump that a failed system call gives.
var systemErrorPattern = regexp.MustCompile(`(?s)^([^:,]*).*error message = '([^']*)'`)

// stackError describes the call that just failed by the two ends of the
// library's error stack: what it was doing, and the root cause.
func (h *Scope) stackError(function string) error {
	const fromInnermost = 0
	collected = nil
	if walk := h.symbol("H5Ewalk2"); walk != 0 {
		purego.SyscallN(walk, Default, fromInnermost, collectError(), 0)
	}
	if len(collected) == 0 {
		return fmt.Errorf("libhdf5: %s failed", function)
	}
	text := collected[0]
	if match := systemErrorPattern.FindStringSubmatch(text); match != nil {
		return fmt.Errorf("libhdf5: %s: %s", match[1], match[2])
	}
	if outermost := collected[len(collected)-1]; outermost != text {
		text = outermost + ": " + text
	}
	return fmt.Errorf("libhdf5: %s", strings.Join(strings.Fields(text), " "))
}

// LinkNames returns the names in a group, in order.
func (h *Scope) LinkNames(group ID) []string {
	const byName, increasing = 0, 0
	function := "H5Literate"
	if h.Has("H5Literate2") {
		function = "H5Literate2"
	}
	collected = nil
	if h.Call(function, group, byName, increasing, nil, collectName(), nil); h.err != nil {
		return nil
	}
	return collected
}

// GoString copies a C string, which may be nil.
func GoString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
