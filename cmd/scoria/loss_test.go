package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

// writingCommands has a command line for each command that both reads and writes, with IN for every input,
// and the files that it writes.
var writingCommands = []struct{ line, outputs string }{
	{"recon IN --flats IN --flats-after IN --darks IN --angles IN -o out/v.npy --preview out/p.png", "v.npy v.npy.json p.png"},
	{"recon IN --flats IN --angles IN -o out/ --preview out/p.png", "slice_00000.tif scoria-recon.json p.png"},
	{"fbp IN --angles IN -o out/v.tif --preview out/p.png", "v.tif p.png"},
	{"project IN --angles IN --views 1 -o out/v.npy --preview out/p.png", "v.npy p.png"},
	{"fft IN -o out/v.npy", "v.npy"},
	{"interpolate --points IN --centers IN --features IN --grad-output IN -o out", "output.npy indices.npy grad_features.npy"},
	{
		"attend --value IN --spatial-shapes IN --level-start-index IN --sampling-locations IN --attention-weights IN --grad-output IN -o out",
		"output.npy grad_value.npy",
	},
	{"graph-cache IN IN --indptr IN --edges IN --edges IN --capacity 1 --threshold 1 -o out", "indptr_000.npy edge_tensor_1_001.npy"},
}

// saveInput saves the least array that a flag takes, since some commands learn their outputs from their inputs.
func saveInput(t *testing.T, path, flag string) string {
	shape := map[string][]int{
		"--points": {1, 3, 1}, "--centers": {1, 3, 1}, "--features": {1, 1, 1}, "--grad-output": {1, 1, 1},
		"--value": {1, 1, 1, 1}, "--spatial-shapes": {1, 2},
		"--sampling-locations": {1, 1, 1, 1, 1, 2}, "--attention-weights": {1, 1, 1, 1, 1},
	}[flag]
	if shape == nil {
		shape = []int{1}
	}
	gputest.Check(t, os.RemoveAll(path))
	return saveArray(t, path, make([]int32, slices.Max(shape)), shape...)
}

func TestNoCommandWritesOverAnInput(t *testing.T) {
	inNewFolder(t)
	gputest.Check(t, os.Mkdir("out", 0o777))
	for _, c := range writingCommands {
		words := strings.Fields(c.line)
		for at, word := range words {
			if word != "IN" {
				continue
			}
			args := slices.Clone(words)
			for other, word := range words {
				if word == "IN" {
					args[other] = saveInput(t, "other"+words[other-1]+".npy", words[other-1])
				}
			}
			precious := saveInput(t, "precious.npy", words[at-1])
			args[at] = precious
			before, err := os.ReadFile(precious)
			gputest.Check(t, err)
			for output := range strings.FieldsSeq(c.outputs) {
				for _, link := range []func(string, string) error{os.Link, func(from, to string) error { return os.Symlink("../"+from, to) }} {
					gputest.Check(t, link(precious, "out/"+output))
					wantRefusal(t, 1, append(args, "--force"), "it is the input precious.npy")
					if _, message := scoria(t, 1, args...); strings.Contains(message, "--force") {
						t.Errorf("scoria %q advises force: %s", args, message)
					}
					gputest.Check(t, os.Remove("out/"+output))
				}
			}
			if after, _ := os.ReadFile(precious); !slices.Equal(after, before) {
				t.Errorf("scoria %q changed its input", args)
			}
		}
	}
}

// A new command or flag that names a file fails this until it is in writingCommands.
func TestEveryInputOfEveryWritingCommandIsTried(t *testing.T) {
	for _, command := range kong.Must(new(commandLine)).Model.Children {
		if !slices.ContainsFunc(command.Flags, func(f *kong.Flag) bool { return f.Name == "force" }) {
			continue
		}
		var wanted []string
		if len(command.Positional) > 0 {
			wanted = append(wanted, command.Name+" IN")
		}
		for _, flag := range command.Flags {
			if flag.PlaceHolder == "F" || flag.PlaceHolder == "FILE" {
				wanted = append(wanted, "--"+flag.Name+" IN")
			}
		}
		for _, input := range wanted {
			tried := slices.ContainsFunc(writingCommands, func(c struct{ line, outputs string }) bool {
				return strings.HasPrefix(c.line, command.Name+" ") && strings.Contains(c.line, input)
			})
			if !tried {
				t.Errorf("%s is not tried with %q", command.Name, input)
			}
		}
	}
}

func TestForceKeepsAVolumeFromASweep(t *testing.T) {
	inNewFolder(t)
	saveScan(t, "scan.npy", 30, 2, 32)
	scoria(t, 0, "recon", "scan.npy", "-o", "k/")
	wantRefusal(t, 1, strings.Fields("recon scan.npy -o k/ --sweep 15:17:1 --force"), "holds a volume")
	scoria(t, 0, "recon-check", "k")
}
