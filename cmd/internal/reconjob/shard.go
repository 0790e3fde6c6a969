package reconjob

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

const maxShards = 1 << 24

// shardFlag is "I/N" or "slurm". A count of 0 means that the job is not shared.
type shardFlag struct{ index, count int }

func (f *shardFlag) UnmarshalText(text []byte) (err error) {
	if string(text) == "slurm" {
		*f, err = slurmShard()
		return err
	}
	index, count, _ := strings.Cut(string(text), "/")
	var indexErr, countErr error
	f.index, indexErr = strconv.Atoi(index)
	f.count, countErr = strconv.Atoi(count)
	if indexErr != nil || countErr != nil || !f.valid() {
		return fmt.Errorf("%q, want slurm, or I/N such as 0/4, with I from 0 to N-1 and N at most %d", text, maxShards)
	}
	return nil
}

func (f shardFlag) valid() bool { return f.index >= 0 && f.index < f.count && f.count <= maxShards }

// slurmShard numbers the tasks of a job step within the tasks of a job array. Either may be absent.
func slurmShard() (shardFlag, error) {
	var problems []error
	number := func(name string) int {
		value, err := strconv.ParseUint(os.Getenv(name), 10, 31)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s is %q, want a whole number", name, os.Getenv(name)))
		}
		return int(value)
	}
	// A batch script has SLURM_PROCID and SLURM_NTASKS too, although it runs only once. A step's own count tells them apart.
	inArray, inStep := os.Getenv("SLURM_ARRAY_TASK_ID") != "", os.Getenv("SLURM_STEP_NUM_TASKS") != ""
	if !inArray && !inStep {
		return shardFlag{}, errors.New("neither SLURM_STEP_NUM_TASKS nor SLURM_ARRAY_TASK_ID is set: start scoria with srun, or in sbatch --array")
	}
	array, step := shardFlag{0, 1}, shardFlag{0, 1}
	if inArray {
		id, first, last := number("SLURM_ARRAY_TASK_ID"), number("SLURM_ARRAY_TASK_MIN"), number("SLURM_ARRAY_TASK_MAX")
		stride, count := max(number("SLURM_ARRAY_TASK_STEP"), 1), number("SLURM_ARRAY_TASK_COUNT")
		if len(problems) == 0 && (last-first != (count-1)*stride || (id-first)%stride != 0) {
			problems = append(problems, fmt.Errorf("the job array has %d tasks from %d to %d, want even steps such as --array=0-%d", count, first, last, count-1))
		}
		array = shardFlag{(id - first) / stride, count}
	}
	if inStep {
		step = shardFlag{number("SLURM_PROCID"), number("SLURM_STEP_NUM_TASKS")}
	}
	shard := shardFlag{array.index*step.count + step.index, array.count * step.count}
	if len(problems) == 0 && (!array.valid() || !step.valid() || !shard.valid()) {
		problems = append(problems, fmt.Errorf("this is array task %d of %d and step task %d of %d, which is out of range", array.index, array.count, step.index, step.count))
	}
	return shard, errors.Join(problems...)
}
