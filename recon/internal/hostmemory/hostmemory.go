// Package hostmemory tells how much more memory this process may take.
package hostmemory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Room returns the least of the machine's available memory, the limits of the process's control groups, and what is
// left of its address space. ok is false where there is no Linux /proc to tell.
func Room() (bytes int, ok bool) { return room(os.DirFS("/")) }

const unlimited = math.MaxInt

func room(root fs.FS) (bytes int, ok bool) {
	available, ok := numberAfter(root, "proc/meminfo", "MemAvailable:")
	if !ok {
		return 0, false
	}
	bytes = min(available<<10, groupLimit(root))
	if limit, limited := numberAfter(root, "proc/self/limits", "Max address space"); limited {
		mapped, _ := numberAfter(root, "proc/self/status", "VmSize:")
		bytes = min(bytes, max(limit-mapped<<10, 0))
	}
	return bytes, true
}

// groupLimit returns the tightest limit of the process's memory group and of those above it, in either version of
// cgroups. Slurm sets its limit on the job or the step, above the task's own group.
func groupLimit(root fs.FS) int {
	limit := unlimited
	for _, mount := range lines(root, "proc/self/mountinfo") {
		// See proc_pid_mountinfo(5): "ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE OPTIONS".
		before, after, _ := strings.Cut(mount, " - ")
		place, kind := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(kind) < 3 {
			continue
		}
		controller, files := "", []string{"memory.max", "memory.high"}
		if kind[0] == "cgroup" && hasItem(kind[2], "memory") {
			controller, files = "memory", []string{"memory.limit_in_bytes"}
		} else if kind[0] != "cgroup2" {
			continue
		}
		// A container may have only its own part of the tree mounted.
		group := path.Clean("/" + strings.TrimPrefix(groupOf(root, controller), place[3]))
		for ; ; group = path.Dir(group) {
			for _, file := range files {
				if n, ok := numberAfter(root, path.Join(".", place[4], group, file), ""); ok {
					limit = min(limit, n)
				}
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}

// groupOf returns the process's group for a controller of version 1, or for "" its group in version 2.
func groupOf(root fs.FS, controller string) string {
	for _, line := range lines(root, "proc/self/cgroup") {
		if fields := strings.SplitN(line, ":", 3); len(fields) == 3 && hasItem(fields[1], controller) {
			return fields[2]
		}
	}
	return "/"
}

func hasItem(list, item string) bool { return slices.Contains(strings.Split(list, ","), item) }

// numberAfter returns the number that follows label at the start of a line, if there is one.
func numberAfter(root fs.FS, file, label string) (n int, ok bool) {
	for _, line := range lines(root, file) {
		if rest, found := strings.CutPrefix(line, label); found {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.Atoi(word)
			return n, err == nil
		}
	}
	return 0, false
}

// lines takes a file that cannot be read as empty, since a limit that is absent has no file.
func lines(root fs.FS, file string) []string {
	text, _ := fs.ReadFile(root, file)
	return strings.Split(string(text), "\n")
}
