package op

import "github.com/scoria/scoria/engine"

// Lanes is LANES of shaders/include/lanes.glsl.
const Lanes = 8

// HasVectorAccess reports whether kernels written with shaders/include/lanes.glsl are right and fast on a device.
func HasVectorAccess(info engine.Info) bool {
	const needs = engine.Int64 | engine.SubgroupBasic | engine.SubgroupBallot | engine.SubgroupShuffle
	// Only on a software driver is a small group sure to be one full subgroup.
	return info.Variant == engine.Software && info.Kind == engine.CPU && !info.Outdated &&
		info.SubgroupSize == Lanes && info.Features.Has(needs) && info.Limits.BindingBytes <= 1<<30
}
