package main

import (
	"fmt"
	"runtime"

	"github.com/scoria/scoria/internal/version"
)

type versionCommand struct{}

func (versionCommand) Run(a *app) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if a.JSON {
		return a.summarize(map[string]string{"version": version.Module(), "go": runtime.Version(), "platform": platform})
	}
	_, err := fmt.Fprintln(a.stdout, "scoria", version.Module(), runtime.Version(), platform)
	return err
}
