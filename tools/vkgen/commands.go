package main

import (
	"fmt"
	"go/token"
	"strings"
)

// maxArguments is how many the function call in package vk passes on.
const maxArguments = 10

// level names the table that holds a command, which its first parameter decides.
func (c command) level() string {
	switch c.Params[0].Type {
	case "VkInstance", "VkPhysicalDevice":
		return "Instance"
	case "VkDevice", "VkQueue", "VkCommandBuffer":
		return "Device"
	}
	return "Global"
}

func (g *generator) writeCommands(out *strings.Builder) {
	out.WriteString("import \"unsafe\"\n")
	for _, level := range []string{"Global", "Instance", "Device"} {
		var fields, loads strings.Builder
		for _, name := range wantedCommands {
			if c := g.commands[name]; c.level() == level {
				signature, body := g.wrapper(c)
				fmt.Fprintf(&fields, "%s %s\n", name[2:], signature)
				fmt.Fprintf(&loads, "if address := find(%q); address != 0 {\nc.%s = %s {\n%s\n}\n}\n",
					name, name[2:], signature, body)
			}
		}
		fmt.Fprintf(out, "\n// %sCommands holds the %s-level calls. One that the driver lacks is nil.\n",
			level, strings.ToLower(level))
		fmt.Fprintf(out, "type %sCommands struct {\n%s}\n", level, &fields)
		fmt.Fprintf(out, "\nfunc (c *%sCommands) load(find func(name string) uintptr) {\n%s}\n", level, &loads)
	}
}

// wrapper returns the signature and body of a Go function that makes the call.
func (g *generator) wrapper(c command) (signature, body string) {
	var params []string
	args := []string{"address"}
	for _, p := range c.Params {
		goType := g.goType(p)
		if token.IsKeyword(p.Name) {
			p.Name += "_"
		}
		params = append(params, p.Name+" "+goType)
		if goType[0] == '*' {
			// Converted inside the call expression, so that the pointer stays alive until it returns.
			args = append(args, "uintptr(unsafe.Pointer("+p.Name+"))")
		} else {
			args = append(args, "uintptr("+p.Name+")")
		}
	}
	signature = "func(" + strings.Join(params, ", ") + ")"
	for range maxArguments - len(c.Params) {
		args = append(args, "0")
	}
	body = "call(" + strings.Join(args, ", ") + ")"
	if c.Proto.Type == "void" {
		return signature, body
	}
	// The upper half of the return register is undefined.
	return signature + " " + g.reach(c.Proto.Type), "return Result(int32(" + body + "))"
}

// checkCallable refuses what purego.SyscallN cannot pass: it treats every argument as an integer.
func (g *generator) checkCallable(name string) error {
	c, ok := g.commands[name]
	if !ok {
		return fmt.Errorf("%s is not in the registry", name)
	}
	if c.Proto.Type != "void" && c.Proto.Type != "VkResult" {
		return fmt.Errorf("%s returns %s, and only void and VkResult are handled", name, c.Proto.Type)
	}
	if len(c.Params) > maxArguments {
		return fmt.Errorf("%s takes %d arguments, at most %d", name, len(c.Params), maxArguments)
	}
	for _, p := range c.Params {
		if goType := g.goType(p); goType == "float32" || goType[0] == '[' {
			return fmt.Errorf("%s takes %s %s, and only integers and pointers are handled", name, p.Name, goType)
		}
	}
	return nil
}
