package engine

import (
	"runtime"

	"github.com/scoria/scoria/vk"
)

// PCI and Khronos vendor ids.
const (
	vendorAMD      = 0x1002
	vendorApple    = 0x106b
	vendorNVIDIA   = 0x10de
	vendorIntel    = 0x8086
	vendorARM      = 0x13b5
	vendorQualcomm = 0x5143
	vendorVivante  = 0x10001
)

// faults is a set of things that a driver gets wrong, and that the engine works around.
type faults uint

const (
	// limitsLoops ends a thread's loops in silence after 65,535 iterations in all. See alarm.go.
	limitsLoops faults = 1 << iota
	// slowPrecise makes each precise operation a call to an unoptimised function.
	slowPrecise
	// racyPipelines may crash if two threads create or destroy pipelines at once, even on different devices.
	racyPipelines
	// slowLoads has no vector loads and stores, and slow ones by lane. See Info.Outdated.
	slowLoads
	// slowUnrolling takes minutes and gigabytes to unroll the loops whose bounds are plain constants.
	slowUnrolling
	// pinsPagesLate takes an import of read-only pages, and loses the device when it is first used.
	pinsPagesLate
)

// quirk is what is wrong with the devices that match all of its first four fields. A zero field matches any.
type quirk struct {
	vendor uint32
	system string // a GOOS
	driver vk.DriverId
	mended uint32 // the first driver version that is known to be free of it

	broken Features // claimed, and wrong
	faults faults
}

var quirks = []quirk{
	// AMD GPUs under MoltenVK: https://github.com/ggml-org/llama.cpp/pull/15846
	{vendor: vendorAMD, system: "darwin", broken: subgroupFeatures},
	// Some Mali, Adreno and Vivante drivers: https://github.com/Tencent/ncnn/blob/a4d2ea1d4/src/gpu.cpp
	{vendor: vendorARM, broken: Float16 | Storage16},
	{vendor: vendorQualcomm, broken: Float16 | Storage16},
	{vendor: vendorVivante, broken: Float16 | Storage16},
	// Mesa's LP_MAX_TGSI_LOOP_ITERATIONS: https://github.com/ggml-org/llama.cpp/issues/13813
	// It is in 22.3, which gives its version as 1 and also takes NaN * 0 for 0 whatever it is asked.
	// Mesa 25.0.7 does neither.
	{driver: vk.DriverIDMesaLlvmpipe, mended: 25<<22 | 7, faults: limitsLoops, broken: PreserveNaN},
	// Measured in 22.3. Mesa 26.1 is the first release that was seen to be free of it.
	{driver: vk.DriverIDMesaLlvmpipe, mended: 26<<22 | 1<<12, faults: slowLoads},
	// Its optimiser unrolls one iteration at a time, and leaves loops with specialization constants for LLVM.
	{driver: vk.DriverIDGoogleSwiftshader, faults: slowUnrolling},
	// https://github.com/LunarG/gfxreconstruct/issues/1133
	{vendor: vendorIntel, faults: pinsPagesLate},
	// SPIRV-Cross marks its spvFAdd, spvFSub and spvFMul [[clang::optnone]].
	{driver: vk.DriverIDMoltenvk, faults: slowPrecise},
	// Metal shares objects between pipelines and does not guard them: https://github.com/KhronosGroup/MoltenVK/issues/1269
	{driver: vk.DriverIDMoltenvk, faults: racyPipelines},
}

// fillAlignment is where every long vkCmdFillBuffer starts, on all drivers, since NVIDIA's may otherwise
// fill the wrong range: see Workarounds in
// https://github.com/gfx-rs/wgpu/blob/64a61ee5c/wgpu-hal/src/vulkan/mod.rs
const fillAlignment = 16

// quirksOf sums the rows that match a device.
func quirksOf(vendor uint32, driver vk.DriverId, version uint32) (sum quirk) {
	for _, q := range quirks {
		if matches(q.vendor, vendor) && matches(q.system, runtime.GOOS) && matches(q.driver, driver) &&
			(q.mended == 0 || version < q.mended) {
			sum.broken |= q.broken
			sum.faults |= q.faults
		}
	}
	return sum
}

func matches[T comparable](pattern, value T) bool {
	var wildcard T
	return pattern == wildcard || pattern == value
}

func (p *physical) quirks() quirk {
	return quirksOf(p.properties.VendorID, p.driverID, p.properties.DriverVersion)
}

// faultsToAvoid returns the driver's own faults, and those that the options ask it to act as if it had.
func (p *physical) faultsToAvoid(opts Options) faults {
	if opts.AsMoltenVK {
		return p.quirks().faults | quirksOf(0, vk.DriverIDMoltenvk, 0).faults
	}
	return p.quirks().faults
}

func (f faults) has(fault faults) bool { return f&fault != 0 }
