// Package version names the release of Scoria that is running.
package version

import "runtime/debug"

const modulePath = "github.com/scoria/scoria"

// Module returns the version that the go command stamped, from a tag or a commit. Scoria may be the
// program itself, or one of its dependencies.
func Module() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
