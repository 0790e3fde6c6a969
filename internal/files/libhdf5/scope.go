// Package libhdf5 calls the system's HDF5 library, which it loads on first use.
//
// Functions are called by their C names inside a Scope, which serialises the
// calls, closes the identifiers they return and keeps the first error:
//
//	err := libhdf5.Do(func(h *libhdf5.Scope) {
//		file := h.Open("H5Fopen", name, libhdf5.ReadOnly, libhdf5.Default)
//		h.Call("H5Fget_filesize", file, &size)
//	})
//
// An argument is an integer, a string, nil, or a pointer or slice that the
// library does not keep.
package libhdf5

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// An ID is a hid_t.
type ID int64

// Constants from the C headers, the same in every supported version.
const (
	Default  = 0  // H5P_DEFAULT, H5E_DEFAULT and H5S_ALL
	ReadOnly = 0  // H5F_ACC_RDONLY
	Truncate = 2  // H5F_ACC_TRUNC
	Variable = -1 // H5T_VARIABLE
)

var (
	// mutex guards the library, which most builds leave unsafe for threads, and
	// this package's variables.
	mutex   sync.Mutex
	symbols = map[string]uintptr{}
)

// A Scope is exclusive use of the library. After an error its calls do nothing
// and return zero.
type Scope struct {
	handle uintptr
	ids    []ID
	err    error
}

// Do runs f in a new scope and returns the scope's first error.
func Do(f func(*Scope)) error {
	handle, err := library()
	if err != nil {
		return err
	}
	mutex.Lock()
	defer mutex.Unlock()
	// Thread-safe builds keep the error stack, and whether to print it, per thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return (&Scope{handle: handle}).Try(func(h *Scope) {
		h.Call("H5open")
		h.Call("H5Eset_auto2", Default, nil, nil)
		f(h)
	})
}

// Try runs f in an inner scope and returns its first error, which h does not keep.
func (h *Scope) Try(f func(*Scope)) error {
	if h.err != nil {
		return h.err
	}
	inner := &Scope{handle: h.handle}
	f(inner)
	for _, id := range slices.Backward(inner.ids) {
		closer := Scope{handle: h.handle}
		closer.Call("H5Idec_ref", id) // closing a file writes it, and can fail
		inner.Fail(closer.err)
	}
	return inner.err
}

// Err returns the first error so far.
func (h *Scope) Err() error { return h.err }

// Fail records err, unless it is nil or there was an error before.
func (h *Scope) Fail(err error) {
	if h.err == nil {
		h.err = err
	}
}

// Call calls a function that returns an int, herr_t, htri_t or enum.
func (h *Scope) Call(name string, args ...any) int { return int(call[int32](h, name, args)) }

// Size calls a function that returns a 64-bit size or address.
func (h *Scope) Size(name string, args ...any) int { return int(call[int64](h, name, args)) }

// Open calls a function that returns an identifier, which lives until the
// scope ends.
func (h *Scope) Open(name string, args ...any) ID { return h.Adopt(ID(call[int64](h, name, args))) }

// Adopt closes id, unless it is zero, when the scope ends.
func (h *Scope) Adopt(id ID) ID {
	if id != 0 {
		h.ids = append(h.ids, id)
	}
	return id
}

// Text calls a function whose last two parameters are a buffer and its size,
// and which returns the length of the text.
func (h *Scope) Text(name string, args ...any) string {
	buf := make([]byte, h.Size(name, slices.Concat(args, []any{nil, 0})...)+1)
	h.Size(name, slices.Concat(args, []any{buf, len(buf)})...)
	return string(buf[:len(buf)-1])
}

// Global returns a predefined identifier by its symbol, such as "H5T_C_S1_g".
func (h *Scope) Global(name string) ID {
	address := h.symbol(name)
	if h.err != nil {
		return 0
	}
	return **(**ID)(unsafe.Pointer(&address))
}

// Has reports whether this version of the library has a function.
func (h *Scope) Has(name string) bool {
	return h.Try(func(h *Scope) { h.symbol(name) }) == nil
}

// DisableChunkCache sets that on a file access property list. It has its own
// method because H5Pset_cache takes a double.
func (h *Scope) DisableChunkCache(access ID) {
	if setCache == nil && h.Has("H5Pset_cache") {
		purego.RegisterFunc(&setCache, h.symbol("H5Pset_cache"))
	}
	if h.err == nil && setCache != nil {
		setCache(int64(access), 0, 1, 0, 0)
	}
}

var setCache func(access int64, unused int32, slots, bytes uintptr, preemption float64) int32

func (h *Scope) symbol(name string) uintptr {
	if h.err == nil && symbols[name] == 0 {
		var err error
		if symbols[name], err = lookUp(h.handle, name); err != nil {
			h.Fail(fmt.Errorf("%w: this one lacks %s", ErrUnavailable, name))
		}
	}
	return symbols[name]
}

func call[Result int32 | int64](h *Scope, name string, args []any) Result {
	function := h.symbol(name)
	var pins runtime.Pinner
	defer pins.Unpin()
	words := make([]uintptr, len(args))
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if strings.ContainsRune(text, 0) {
				h.Fail(fmt.Errorf("HDF5 cannot take the NUL character in %q", text))
			}
			arg = append([]byte(text), 0)
		}
		switch v := reflect.ValueOf(arg); {
		case arg == nil:
		case v.CanInt():
			words[i] = uintptr(v.Int())
		case v.CanUint():
			words[i] = uintptr(v.Uint())
		default:
			pins.Pin(v.UnsafePointer())
			words[i] = v.Pointer()
		}
	}
	if h.err != nil {
		return 0
	}
	word, _, _ := purego.SyscallN(function, words...)
	if result := Result(word); result >= 0 {
		return result
	}
	h.Fail(h.stackError(name))
	return 0
}
