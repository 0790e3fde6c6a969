package main

import (
	"fmt"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/scoria/scoria/internal/testkit/apirecord"
)

func TestAPIOfTheCommandLine(t *testing.T) {
	var facts, inherited []string
	model := kong.Must(new(commandLine), kong.Name("scoria")).Model
	for _, command := range append(model.Children, model.Node) {
		facts = append(facts, command.FullPath())
		for i, argument := range command.Positional {
			facts = append(facts, fmt.Sprintf("%s argument %d, required: %v", command.FullPath(), i, argument.Required))
		}
		facts = append(facts, factsOfFlags(command, command.Flags)...)
		inherited = append(inherited, factsOfFlags(command, model.Flags)...)
	}
	apirecord.Check(t, "../../api/command-line.txt", facts, inherited...)
}

func factsOfFlags(command *kong.Node, flags []*kong.Flag) (facts []string) {
	for _, flag := range flags {
		name := command.FullPath() + " --" + flag.Name
		facts = append(facts, fmt.Sprintf("%s, takes a value: %v, required: %v, default: %q",
			name, !flag.IsBool(), flag.Required, flag.Default))
		if flag.Short != 0 {
			facts = append(facts, fmt.Sprintf("%s is also -%c", name, flag.Short))
		}
		if flag.Tag.Negatable != "" {
			facts = append(facts, name+" can be negated")
		}
		if flag.Enum != "" {
			for _, value := range flag.EnumSlice() {
				facts = append(facts, name+" may be "+value)
			}
		}
	}
	return facts
}
