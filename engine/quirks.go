package engine

import "runtime"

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

// quirks lists the features that some drivers claim and get wrong.
var quirks = []struct {
	vendor uint32
	system string // a GOOS, or "" for all
	broken Features
}{
	// AMD GPUs under MoltenVK: https://github.com/ggml-org/llama.cpp/pull/15846
	{vendorAMD, "darwin", subgroupFeatures},
	// Some Mali, Adreno and Vivante drivers: https://github.com/Tencent/ncnn/blob/a4d2ea1d4/src/gpu.cpp
	{vendorARM, "", Float16 | Storage16},
	{vendorQualcomm, "", Float16 | Storage16},
	{vendorVivante, "", Float16 | Storage16},
}

// fillAlignment is where every long vkCmdFillBuffer starts, on all drivers, since NVIDIA's may otherwise
// fill the wrong range: see Workarounds in
// https://github.com/gfx-rs/wgpu/blob/64a61ee5c/wgpu-hal/src/vulkan/mod.rs
const fillAlignment = 16

func brokenFeatures(vendor uint32) (broken Features) {
	for _, q := range quirks {
		if q.vendor == vendor && (q.system == "" || q.system == runtime.GOOS) {
			broken |= q.broken
		}
	}
	return broken
}
