package reconjob

import (
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestProjectionFlags(t *testing.T) {
	for text, want := range map[string]rangeFlag{"2:9": {2, 9, 1}, ":9:3": {0, 9, 3}, "5::2": {5, 0, 2}} {
		var got rangeFlag
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("--projections %s: %v, %v; want %v", text, got, err, want)
		}
	}
	var skip skipFlag
	if err := skip.UnmarshalText([]byte("7, 40:43")); err != nil || !slices.Equal(skip, []int{7, 40, 41, 42}) {
		t.Errorf("--skip: %v, %v", skip, err)
	}
	for _, text := range []string{"", "x", "4:4", "-1:3", "1:2:0", "1:2:3:4", "0:99999999999999999999"} {
		for _, err := range []error{new(rangeFlag).UnmarshalText([]byte(text)), new(skipFlag).UnmarshalText([]byte(text))} {
			if err == nil || !strings.Contains(err.Error(), text+`", want`) {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]sizeFlag{"512M": 512 << 20, "1.5gb": 3 << 29, "2 GiB": 2 << 30, "2048k": 2 << 20, "3000000": 3000000} {
		var got sizeFlag
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s: got %d (%v), want %d", text, got, err, want)
		}
	}
}

func TestShardsFromTheEnvironment(t *testing.T) {
	names := strings.Fields("ARRAY_TASK_ID ARRAY_TASK_MIN ARRAY_TASK_MAX ARRAY_TASK_STEP ARRAY_TASK_COUNT PROCID STEP_NUM_TASKS")
	for values, want := range map[string]any{
		",,,,,2,4": shardFlag{2, 4}, "5,1,7,2,4,0,": shardFlag{2, 4}, "1,0,2,1,3,1,2": shardFlag{3, 6},
		",,,,,0,": "with srun", "1,0,4,1,3,0,": "even steps", ",,,,,x,2": `SLURM_PROCID is "x"`, ",,,,,2,2": "out of range",
	} {
		for i, value := range strings.Split(values, ",") {
			t.Setenv("SLURM_"+names[i], value)
		}
		got, err := slurmShard()
		if message, fails := want.(string); fails {
			gputest.WantError(t, err, message)
		} else if err != nil || got != want {
			t.Errorf("%s: got %v (%v), want %v", values, got, err, want)
		}
	}
}

func TestParseHasTheCommandsDefaultsAndChecks(t *testing.T) {
	f, err := Parse([]string{"--no-circle", "--angle-range=-90:90"})
	if err != nil || f.Circle || f.Padding != "edge" || f.AngleRange != "-90:90" {
		t.Errorf("%+v, %v", f, err)
	}
	for arg, want := range map[string]string{"--ring-window=5": "goes with --rings", "--help": "unknown flag", "x": "unexpected"} {
		_, err := Parse([]string{arg})
		gputest.WantError(t, err, want)
	}
}
