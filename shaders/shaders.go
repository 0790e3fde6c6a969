// Package shaders holds the GLSL of Scoria's ops, by family, and embeds the SPIR-V compiled from it.
package shaders

//go:generate go run ../tools/spvgen .

import "embed"

//go:embed */*.spv
var modules embed.FS

// SPIRV returns a copy of the module compiled from NAME.comp, or nil if there is none.
//
// It serves the op packages. Which modules exist, and how each is called, changes between releases.
func SPIRV(name string) []byte {
	module, _ := modules.ReadFile(name + ".spv")
	return module
}
