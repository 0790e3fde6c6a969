package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/scoria/scoria/engine"
)

type devicesCommand struct{}

// outdatedAdvice is for a device that is [engine.Info.Outdated].
const outdatedAdvice = "This lavapipe is older than Mesa 26.1, and several times as slow as a current one. " +
	`In Scoria's source folder, eval "$(make -s lavapipe)" installs that without root and selects it.`

func (devicesCommand) Run(a *app) error {
	devices, err := engine.Devices()
	if err != nil {
		return err
	}
	if a.JSON {
		var list []map[string]any
		for _, d := range devices {
			entry := map[string]any{
				"index": d.Index, "name": d.Name, "driver": d.Driver, "uuid": d.UUID, "kind": d.Kind, "vulkan": d.Vulkan,
				"variant": d.Variant, "subgroup_size": d.SubgroupSize, "features": strings.Fields(d.Features.String()),
				"memory_bytes": d.Limits.MemoryBytes, "binding_bytes": d.Limits.BindingBytes, "outdated": d.Outdated,
			}
			if d.Outdated {
				entry["advice"] = outdatedAdvice
			}
			list = append(list, entry)
		}
		return a.summarize(map[string]any{"devices": list})
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "INDEX\tNAME\tKIND\tMEMORY\tVULKAN\tDRIVER\tUUID")
	for _, d := range devices {
		fmt.Fprintf(table, "%d\t%s\t%s\t%.1f GiB\t%s\t%s\t%s\n",
			d.Index, d.Name, d.Kind, float64(d.Limits.MemoryBytes)/(1<<30), d.Vulkan, d.Driver, d.UUID)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, d := range devices {
		if d.Outdated {
			a.notef("Device %d: %s", d.Index, outdatedAdvice)
		}
	}
	return nil
}
