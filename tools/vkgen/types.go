package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var primitives = map[string]string{
	"char": "byte", "uint8_t": "byte", "int32_t": "int32", "uint32_t": "uint32", "uint64_t": "uint64",
	"float": "float32", "size_t": "uintptr", "VkBool32": "uint32", "VkDeviceSize": "uint64",
	"VkFormatFeatureFlags2":                 "uint64",
	"VkPipelineExecutableStatisticValueKHR": "uint64",    // a union, whose bits the caller interprets
	"VkClearColorValue":                     "[4]uint32", // the same
}

// generator collects the types and constants that the wanted commands reach.
type generator struct {
	*registry
	reached map[string]bool
	extra   []string
}

// reach marks a C type and all that it contains, and returns its Go name.
func (g *generator) reach(name string) string {
	if primitive, ok := primitives[name]; ok {
		return primitive
	}
	if strings.HasPrefix(name, "PFN_") {
		return "uintptr"
	}
	name = strings.Replace(name, "FlagBits", "Flags", 1)
	if !g.reached[name] {
		g.reached[name] = true
		for _, member := range g.types[name].Members {
			g.goType(member)
			if member.Values != "" {
				g.extra = append(g.extra, member.Values)
			}
		}
	}
	return strings.TrimPrefix(name, "Vk")
}

func (g *generator) goType(d declaration) string {
	stars := strings.Repeat("*", strings.Count(d.Text, "*"))
	if d.Type == "void" || slices.Contains(opaqueStructs, d.Type) {
		return stars[1:] + "unsafe.Pointer"
	}
	if length := g.arrayLength(d); length != "" {
		return "[" + length + "]" + g.reach(d.Type)
	}
	return stars + g.reach(d.Type)
}

func (g *generator) sortedTypes() []string { return slices.Sorted(maps.Keys(g.reached)) }

func (g *generator) writeTypes(out *strings.Builder) {
	out.WriteString("import (\n\"structs\"\n\"unsafe\"\n)\n")
	for _, name := range g.sortedTypes() {
		entry, goName := g.types[name], g.reach(name)
		fmt.Fprintf(out, "\n// %s is %s.\ntype %[1]s ", goName, name)
		switch {
		case entry.Category == "struct":
			out.WriteString("struct {\n_ structs.HostLayout\n")
			for _, member := range entry.Members {
				fmt.Fprintf(out, "%s %s\n", exported(member.Name), g.goType(member))
			}
			out.WriteString("}\n")
		case entry.DefinedBy == "VK_DEFINE_HANDLE":
			out.WriteString("uintptr\n")
		case entry.Category == "handle":
			out.WriteString("uint64\n")
		case entry.Category == "bitmask":
			out.WriteString("uint32\n")
		default:
			out.WriteString("int32\n")
		}
	}
}

// valuesOf lists the constants to generate for an enum or bitmask type.
func (g *generator) valuesOf(name string) []constant {
	enum := name
	if bits := g.types[name].Requires; bits != "" {
		enum = bits
	}
	var names []string
	if !slices.Contains(sparseEnums, enum) {
		names = g.enums[enum]
	}
	var values []constant
	for _, name := range slices.Concat(names, slices.Sorted(slices.Values(g.extra))) {
		if c := g.constants[name]; c.Enum == enum {
			values = append(values, c)
		}
	}
	return values
}

func (g *generator) writeConstants(out *strings.Builder) {
	for _, name := range g.sortedTypes() {
		values := g.valuesOf(name)
		if len(values) == 0 {
			continue
		}
		fmt.Fprintf(out, "\n// Values of %s.\nconst (\n", g.reach(name))
		for _, c := range values {
			fmt.Fprintf(out, "%s %s = %s\n", constantName(c.Name), g.reach(name), c.literal())
		}
		out.WriteString(")\n")
	}
	out.WriteString("\nvar resultNames = map[Result]string{\n")
	for _, c := range g.valuesOf("VkResult") {
		fmt.Fprintf(out, "%s: %q,\n", constantName(c.Name), c.Name)
	}
	out.WriteString("}\n")
}

// writeFacts pairs C expressions with what Go makes of them, for the test against the C headers.
func (g *generator) writeFacts(out *strings.Builder) {
	out.WriteString("import \"unsafe\"\n\nvar facts = []fact{\n")
	for _, name := range g.sortedTypes() {
		goName := g.reach(name)
		fmt.Fprintf(out, "{\"sizeof(%s)\", int64(unsafe.Sizeof(*new(%s)))},\n", name, goName)
		for _, member := range g.types[name].Members {
			fmt.Fprintf(out, "{\"offsetof(%s, %s)\", int64(unsafe.Offsetof(%s{}.%s))},\n",
				name, member.Name, goName, exported(member.Name))
		}
		for _, c := range g.valuesOf(name) {
			fmt.Fprintf(out, "{%q, int64(%s)},\n", c.Name, constantName(c.Name))
		}
	}
	out.WriteString("}\n")
}

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// constantName turns VK_QUEUE_COMPUTE_BIT into QueueComputeBit.
func constantName(name string) string {
	words := strings.Split(name, "_")[1:]
	for i, word := range words {
		if !slices.Contains([]string{"EXT", "KHR", "ID", "GPU", "CPU"}, word) {
			words[i] = exported(strings.ToLower(word))
		}
	}
	return strings.Join(words, "")
}
