package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

type versionCommand struct{}

// version is the module version that the go command stamped, from a tag or a commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func (versionCommand) Run(a *app) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if a.JSON {
		return a.summarize(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
	}
	_, err := fmt.Fprintln(a.stdout, "scoria", version(), runtime.Version(), platform)
	return err
}
