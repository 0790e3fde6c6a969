package libhdf5

import (
	"structs"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A Decoder undoes a filter. It decodes src into the memory from its last call of allocate, and returns the length of
// the result, or 0 if it fails. allocate returns nil if there is no memory.
type Decoder func(allocate func(size int) []byte, src []byte) int

// filterClass is H5Z_class2_t.
type filterClass struct {
	_                      structs.HostLayout
	version, number        int32
	hasEncoder, hasDecoder uint32
	_                      [3]uintptr // a name, and two functions for writers
	filter                 uintptr
}

var lent = map[int]bool{}

// LendDecoder lets the library read chunks with the filter of that number, unless it can already.
// Only the first call for a number counts.
func (h *Scope) LendDecoder(number int, decode Decoder) {
	if h.err != nil || lent[number] {
		return
	}
	lent[number] = true
	available := false
	// Looking for a plugin is itself an error if their folder is absent.
	if h.Try(func(h *Scope) { available = h.Call("H5Zfilter_avail", number) > 0 }) == nil && available {
		return
	}
	allocator := memory{h.symbol("H5allocate_memory"), h.symbol("H5free_memory")}
	filter := func(flags, _, _, length uintptr, capacity *uintptr, buffer **byte) uintptr {
		const reverse = 0x100 // H5Z_FLAG_REVERSE
		if flags&reverse == 0 {
			return 0
		}
		var out []byte
		n := decode(func(size int) []byte {
			allocator.release(unsafe.SliceData(out))
			out = allocator.obtain(size)
			return out
		}, unsafe.Slice(*buffer, length))
		if n == 0 {
			allocator.release(unsafe.SliceData(out))
			return 0
		}
		allocator.release(*buffer)
		*buffer, *capacity = &out[0], uintptr(len(out))
		return uintptr(n)
	}
	h.Call("H5Zregister", &filterClass{version: 1, number: int32(number), hasDecoder: 1, filter: purego.NewCallback(filter)})
}

// memory is the library's allocator, which a filter's buffers must come from.
type memory struct{ allocate, free uintptr }

// obtain zeroes the bytes, since the library takes a chunk that decodes short for a whole one.
func (m memory) obtain(size int) []byte {
	const zeroed = 1
	address, _, _ := purego.SyscallN(m.allocate, uintptr(size), zeroed)
	if address == 0 {
		return nil
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

func (m memory) release(p *byte) {
	if p != nil {
		purego.SyscallN(m.free, uintptr(unsafe.Pointer(p)))
	}
}
