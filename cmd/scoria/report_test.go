package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/report"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// With no time, only the device is opened. Package report tests the steps.
func TestReport(t *testing.T) {
	inNewFolder(t)
	t.Setenv(asProgram, "1")
	args := []string{"report", "-o", "out", "--time", "1ns", "--device", gputest.Drivers[0], "--staging", "--variant", "hardware"}
	wantRefusal(t, 2, []string{"report", "--time", "0s"}, "--time 0s")
	wantRefusal(t, 1, []string{"report", "--device", "absent"}, "absent")

	gputest.Check(t, os.Mkdir("out", 0o777))
	gputest.Check(t, os.WriteFile("out/report.json", []byte("mine"), 0o666))
	wantRefusal(t, 1, args, "report.json", "--force")
	if files, _ := os.ReadDir("out"); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}

	summary := summaryOf[struct {
		Page, Data string
		LeftOut    int `json:"left_out"`
	}](t, append(args, "--force")...)
	data, err := os.ReadFile(summary.Data)
	gputest.Check(t, err)
	var r report.Report
	gputest.Check(t, json.Unmarshal(data, &r))
	if !r.Device.Staging || r.Device.Variant != engine.Hardware || summary.LeftOut != len(r.Steps)-1 {
		t.Errorf("the flags did not reach the worker: %+v, %+v", r.Device, summary)
	}
	page, err := os.ReadFile(summary.Page)
	gputest.Check(t, err)
	if text := string(page); !strings.Contains(text, r.Device.Driver) || strings.Contains(text, "software kernels") {
		t.Errorf("the page is:\n%s", page)
	}
}
