package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

func program(t testing.TB) string {
	t.Helper()
	path, err := os.Executable()
	gputest.Check(t, err)
	return path
}

func asScoria(t testing.TB, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), name, args...)
	command.Env = append(os.Environ(), asProgram+"=1")
	return command
}

// stopOnceThereIs signals a reconstruction as soon as it has made a file.
func stopOnceThereIs(t *testing.T, pattern string, signal syscall.Signal, output string) {
	t.Helper()
	command := asScoria(t, program(t), "recon", "scan.npy", "-o", output, "--slab-rows", "1")
	gputest.Check(t, command.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if found, _ := filepath.Glob(pattern); found != nil {
			break
		}
	}
	gputest.Check(t, command.Process.Signal(signal))
	if command.Wait() == nil {
		t.Fatalf("%s was finished before the signal", output)
	}
}

func wantNone(t *testing.T, pattern string) {
	t.Helper()
	if found, _ := filepath.Glob(pattern); found != nil {
		t.Errorf("left behind: %v", found)
	}
}

func TestAStoppedReconLeavesNothingThatLooksComplete(t *testing.T) {
	inNewFolder(t)
	saveScan(t, "scan.npy", 200, 150, 128)
	stopOnceThereIs(t, ".v.tif.*", syscall.SIGINT, "v.tif")
	wantNone(t, "*v.tif*")
	stopOnceThereIs(t, ".v.h5.*", syscall.SIGKILL, "v.h5")
	wantNone(t, "v.h5")

	// A limit on file size fails a write as a full disk does.
	for _, output := range []string{"full.npy", "full.tif", "full.h5"} {
		text, err := asScoria(t, "sh", "-c", `ulimit -f 4000; exec "$@"`, "sh", program(t), "recon", "scan.npy", "-o", output).CombinedOutput()
		if err == nil || !strings.Contains(string(text), output) || !strings.Contains(strings.ToLower(string(text)), "too large") {
			t.Errorf("%s on a full disk: %v\n%s", output, err, text)
		}
	}
	wantNone(t, "*full*")

	stopOnceThereIs(t, "slices/slice_00003.tif", syscall.SIGKILL, "slices/")
	scoria(t, 1, "recon-check", "slices")
	if got := summaryOf[reconSummary](t, "recon", "scan.npy", "-o", "slices/", "--resume"); got.Kept < 4 || got.Written == 0 {
		t.Errorf("resumed: %+v", got)
	}
	wantNone(t, "slices/.*")
	scoria(t, 0, "recon", "scan.npy", "-o", "whole.npy")
	wantSameVolume(t, "slices", "whole.npy")
}

// BenchmarkRecon goes from disk to disk with --memory 256M. It reports the process's peak memory, and its time
// over the device's own.
func BenchmarkRecon(b *testing.B) {
	const angles, bins = 720, 512
	for _, rows := range []int{64, 640} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			dir := b.TempDir()
			scan := saveScan(b, filepath.Join(dir, "scan.npy"), angles, rows, bins)
			peakKiB := ""
			for b.Loop() {
				// A child of this process would report the peak that it inherited, so another program measures.
				text, err := asScoria(b, "/usr/bin/time", "-f", "\n%M", program(b), "recon", scan, "-o", filepath.Join(dir, "v.h5"), "--memory", "256M", "--force").CombinedOutput()
				if err != nil {
					b.Fatalf("%v\n%s", err, text)
				}
				words := strings.Fields(string(text))
				peakKiB = words[len(words)-1]
			}
			var peak float64
			_, err := fmt.Sscan(peakKiB, &peak)
			gputest.Check(b, err)
			b.ReportMetric(peak/1024, "peak-MiB")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/deviceSeconds(b, scan, angles, rows), "x-device")
		})
	}
}

func deviceSeconds(b *testing.B, path string, angles, rows int) float64 {
	dev, err := engine.Open(engine.Options{})
	gputest.Check(b, err)
	defer dev.Close()
	scan, err := recon.OpenScan(path, recon.ScanOptions{})
	gputest.Check(b, err)
	defer scan.Close()
	plan, err := recon.NewPlan(b.Context(), dev, scan, recon.Options{Angles: tomo.HalfTurn(angles), MemoryBytes: 256 << 20})
	gputest.Check(b, err)
	var profile engine.Profile
	_, err = plan.Stream(engine.WithProfile(b.Context(), &profile), func([]float32, int) error { return nil }, 0, rows)
	gputest.Check(b, err)
	return profile.Total().Seconds()
}
