package hostmemory

import (
	"runtime"
	"testing"
	"testing/fstest"
)

func TestRoom(t *testing.T) {
	const (
		version2 = "25 1 8:1 / / rw - ext4 /dev/sda1 rw\n35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw\n"
		version1 = "40 34 0:35 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n41 34 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
	)
	for name, c := range map[string]struct {
		files map[string]string
		want  int
	}{
		"the machine": {map[string]string{"proc/self/limits": "Max address space  unlimited  unlimited  bytes"}, 8000 << 10},
		"ulimit -v": {map[string]string{
			"proc/self/limits": "Max address space  5000000  unlimited  bytes", "proc/self/status": "VmSize:\t 1000 kB",
		}, 5000000 - 1000<<10},
		"Slurm on version 2": {map[string]string{
			"proc/self/mountinfo": version2, "proc/self/cgroup": "0::/slurm/job_7/step_0/task_0\n",
			"sys/fs/cgroup/slurm/job_7/step_0/task_0/memory.max": "max\n", "sys/fs/cgroup/slurm/job_7/step_0/memory.max": "5000\n",
			"sys/fs/cgroup/slurm/job_7/memory.high": "4000\n", "sys/fs/cgroup/slurm/job_8/memory.max": "10\n",
		}, 4000},
		"Slurm on version 1": {map[string]string{
			"proc/self/mountinfo": version1, "proc/self/cgroup": "5:cpu:/other\n4:memory:/slurm/job_7/task_0\n0::/\n",
			"sys/fs/cgroup/memory/slurm/job_7/task_0/memory.limit_in_bytes": "9223372036854771712\n",
			"sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes":        "3000\n",
			"sys/fs/cgroup/memory/other/memory.limit_in_bytes":              "10\n",
		}, 3000},
		"a container on version 2": {map[string]string{
			"proc/self/mountinfo": version2, "proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "2000\n",
		}, 2000},
		"a container on version 1": {map[string]string{
			"proc/self/mountinfo": "41 34 0:36 /docker/ab /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
			"proc/self/cgroup":    "4:memory:/docker/ab/inner\n", "sys/fs/cgroup/memory/inner/memory.limit_in_bytes": "1000\n",
		}, 1000},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  9000 kB\nMemAvailable:    8000 kB\n")}}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got, ok := room(root); got != c.want || !ok {
			t.Errorf("%s: got %d, %v; want %d", name, got, ok, c.want)
		}
	}
	if bytes, ok := Room(); ok != (runtime.GOOS == "linux") || ok && bytes < 1<<20 {
		t.Errorf("this machine has %d bytes, %v", bytes, ok)
	}
}
