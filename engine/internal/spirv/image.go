package spirv

import (
	"fmt"
	"slices"
)

// Image is how a shader declares an image. Its binding's Element is what a texel is read as.
type Image struct {
	Axes       int    // 2 or 3
	Storage    bool   // an image2D or its like, not a sampler2D or texture2D
	HasSampler bool   // a sampler2D or its like
	Format     string // the layout qualifier of a storage image, or "" if it has none
}

// formatQualifiers are in the order of the specification's Image Format.
var formatQualifiers = []string{
	"", "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8_snorm", "rg32f", "rg16f", "r11f_g11f_b10f", "r16f",
	"rgba16", "rgb10_a2", "rg16", "rg8", "r16", "r8", "rgba16_snorm", "rg16_snorm", "rg8_snorm", "r16_snorm",
	"r8_snorm", "rgba32i", "rgba16i", "rgba8i", "r32i", "rg32i", "rg16i", "rg8i", "r16i", "r8i",
	"rgba32ui", "rgba16ui", "rgba8ui", "r32ui", "rgb10_a2ui", "rg32ui", "rg16ui", "rg8ui", "r16ui", "r8ui",
}

// addImage completes a binding from its variable's type.
func (m *Module) addImage(b Binding, typeID uint32) error {
	t := m.definitions[typeID]
	hasSampler := t.op == opTypeSampledImage
	if hasSampler {
		t = m.definitions[t.operand(1)]
	}
	dim, format := t.operand(2), t.operand(7)
	shadow, arrayed, multisampled, storage := t.operand(3) == 1, t.operand(4) != 0, t.operand(5) != 0, t.operand(6) == 2
	switch {
	case t.op == opTypeSampler:
		return fmt.Errorf("%s is a sampler by itself: declare it with its image, as a sampler2D or sampler3D", b.Name)
	case t.op != opTypeImage:
		return fmt.Errorf("%s is not a single buffer or image, and nothing else can be bound", b.Name)
	case dim != dim2D && dim != dim3D, shadow, arrayed, multisampled, int(format) >= len(formatQualifiers):
		return fmt.Errorf("%s is not a plain 2-D or 3-D image: 1-D, cube, array, shadow and multisampled ones "+
			"cannot be bound", b.Name)
	case slices.ContainsFunc(m.Bindings, func(other Binding) bool { return other.Number == b.Number }):
		return fmt.Errorf("binding %d is declared twice, which only a buffer may be", b.Number)
	}
	b.Image = &Image{Axes: 2, Storage: storage, HasSampler: hasSampler, Format: formatQualifiers[format]}
	if dim == dim3D {
		b.Image.Axes = 3
	}
	b.Element = m.scalar(t.operand(1))
	b.Reads = !m.decorated(whole(b.variables[0]), decorationNonReadable)
	b.Writes = storage && !m.decorated(whole(b.variables[0]), decorationNonWritable)
	m.Bindings = append(m.Bindings, b)
	return nil
}
