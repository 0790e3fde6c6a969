package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/scoria/scoria/engine"
)

type devicesCommand struct{}

func (devicesCommand) Run(a *app) error {
	devices, err := engine.Devices()
	if err != nil {
		return err
	}
	if a.JSON {
		var list []map[string]any
		for _, d := range devices {
			list = append(list, map[string]any{
				"index": d.Index, "name": d.Name, "driver": d.Driver, "uuid": d.UUID, "kind": d.Kind, "vulkan": d.Vulkan,
				"variant": d.Variant, "subgroup_size": d.SubgroupSize, "features": strings.Fields(d.Features.String()),
				"memory_bytes": d.Limits.MemoryBytes, "binding_bytes": d.Limits.BindingBytes,
			})
		}
		return a.summarize(map[string]any{"devices": list})
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "INDEX\tNAME\tKIND\tMEMORY\tVULKAN\tDRIVER\tUUID")
	for _, d := range devices {
		fmt.Fprintf(table, "%d\t%s\t%s\t%.1f GiB\t%s\t%s\t%s\n",
			d.Index, d.Name, d.Kind, float64(d.Limits.MemoryBytes)/(1<<30), d.Vulkan, d.Driver, d.UUID)
	}
	return table.Flush()
}
