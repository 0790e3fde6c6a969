package catalog

// realTypes are those of an argument that may have either precision.
var realTypes = []Type{Float32, Float64}

// precision returns the type of the first of some arguments that is given. It fails the recording if another differs.
func (r *recording) precision(names ...string) (shared Type) {
	for _, name := range names {
		array := r.Arrays[name]
		if array == nil {
			continue
		}
		if shared == 0 {
			shared = array.Type
		}
		r.Fail(CheckType(name, array.Type, shared))
	}
	return shared
}
