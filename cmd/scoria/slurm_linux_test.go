//go:build slurm

package main

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

const slurmConf = `ClusterName=scoria
SlurmctldHost=HOST(127.0.0.1)
SlurmctldPort=%d
SlurmdPort=%d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=LOGIN
SlurmdUser=LOGIN
AuthInfo=socket=DIR/munge.socket
StateSaveLocation=DIR
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeHostname=HOST NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000
PartitionName=all Nodes=node Default=YES State=UP
`

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	gputest.Check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// daemon runs a program in the foreground until the test ends, and shows its log if the test failed.
func daemon(t *testing.T, name string, args ...string) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	gputest.Check(t, err)
	command := exec.CommandContext(t.Context(), filepath.Join("/usr/sbin", name), args...)
	command.Stdout, command.Stderr, command.WaitDelay = log, log, 5*time.Second
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	gputest.Check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Wait() // it was told to stop
		log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s:\n%s", name, text)
		}
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// startSlurm starts a cluster of one node, on loopback and with a munge key of its own.
func startSlurm(t *testing.T) {
	dir := t.TempDir()
	me, err := user.Current()
	gputest.Check(t, err)
	host, err := os.Hostname()
	gputest.Check(t, err)
	host, _, _ = strings.Cut(host, ".")
	conf := strings.NewReplacer("DIR", dir, "HOST", host, "LOGIN", me.Username).Replace(fmt.Sprintf(slurmConf, freePort(t), freePort(t)))
	gputest.Check(t, os.WriteFile(dir+"/slurm.conf", []byte(conf), 0o600))
	gputest.Check(t, os.WriteFile(dir+"/munge.key", []byte(rand.Text()+rand.Text()), 0o600))
	t.Setenv("SLURM_CONF", dir+"/slurm.conf")

	daemon(t, "munged", "--foreground", "--force", "--key-file", dir+"/munge.key", "--socket", dir+"/munge.socket",
		"--pid-file", dir+"/munge.pid", "--seed-file", dir+"/munge.seed")
	eventually(t, "munge", func() bool { _, err := os.Stat(dir + "/munge.socket"); return err == nil })
	daemon(t, "slurmctld", "-D")
	daemon(t, "slurmd", "-D", "-N", "node")
	eventually(t, "an idle node", func() bool {
		state, _ := exec.CommandContext(t.Context(), "sinfo", "--noheader", "--format", "%t").Output()
		return string(state) == "idle\n"
	})
}

func TestSlurm(t *testing.T) {
	script, err := filepath.Abs("../../examples/slurm/recon.sbatch")
	gputest.Check(t, err)
	startSlurm(t)
	inNewFolder(t)
	t.Setenv("SCORIA", program(t))
	saveScan(t, "a scan.npy", 90, 13, 64)
	scoria(t, 0, "recon", "a scan.npy", "-o", "whole.npy")
	slurm := func(args ...string) string {
		t.Helper()
		text, err := asScoria(t, args[0], args[1:]...).CombinedOutput()
		logs, _ := filepath.Glob("slurm-*.out")
		for _, name := range logs {
			log, _ := os.ReadFile(name)
			text = append(text, log...)
			gputest.Check(t, os.Remove(name))
		}
		if err != nil {
			t.Fatalf("%q: %v\n%s", args, err, text)
		}
		return string(text)
	}
	wantShards := func(log, dir string, shards int, each string) {
		t.Helper()
		if strings.Count(log, each) != shards {
			t.Errorf("want %d times %q in:\n%s", shards, each, log)
		}
		scoria(t, 0, "recon-check", dir)
		wantSameVolume(t, dir, "whole.npy")
	}

	wantShards(slurm("srun", "--ntasks", "3", program(t), "recon", "a scan.npy", "-o", "step/", "--shard", "slurm"), "step", 2, "Wrote 4 slices")
	wantShards(slurm("sbatch", "--wait", "--array", "1-5:2", "--ntasks", "2", script, "a scan.npy", "array"), "array", 5, "Wrote 2 slices")
	wantShards(slurm("sbatch", "--wait", script, "a scan.npy", "array"), "array", 4, "Wrote 0 slices")
}
