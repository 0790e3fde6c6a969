package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A worker finds a folder of its own in this variable. It reads its order from one file there, and writes its answer
// to another, since a driver may print anything.
const (
	workerVariable = "SCORIA_REPORT_WORKER"
	orderFile      = "order.json"
	answerFile     = "answer.json"
)

type order struct {
	Step     Step
	Deadline time.Time // when the worker is killed
}

type answer struct {
	Step   Step
	Device Device
}

type workers struct {
	command []string
	dir     string
	private privacy
}

var errKilled = errors.New("it did not end")

// run does a step in a new process, for as long as the step is allowed or until the report's end.
func (w workers) run(ctx context.Context, step Step, end time.Time) answer {
	ended := func(result Result, format string, args ...any) answer {
		step.Result, step.Message = result, fmt.Sprintf(format, args...)
		return answer{Step: step}
	}
	limit := min(step.allowed, time.Until(end))
	if limit <= 0 {
		return ended(LeftOut, outOfTime)
	}
	dir, err := os.MkdirTemp(w.dir, "")
	if err != nil {
		return ended(LeftOut, "%v", err)
	}
	defer os.RemoveAll(dir)

	output, err := w.execute(ctx, dir, order{step, time.Now().Add(limit)})
	var a answer
	answered := readJSON(filepath.Join(dir, answerFile), &a) == nil
	switch killed := errors.Is(err, errKilled); {
	case answered && err != nil && (!killed || limit == step.allowed):
		a.Step.Message = strings.TrimSpace(a.Step.Message + " Closing the device went wrong: " + w.epitaph(err, output))
		return a
	case answered:
		return a
	case killed && limit < step.allowed:
		return ended(LeftOut, outOfTime)
	case killed && (step.Kind == Check || step.Kind == Opening):
		return ended(Hung, "it had not ended after %.0f s", limit.Seconds())
	case killed:
		return ended(LeftOut, "it had not ended after %.0f s", limit.Seconds())
	default:
		return ended(Crashed, "%s", w.epitaph(err, output))
	}
}

const outOfTime = "time ran out"

// execute runs a worker, and returns the start of what it printed.
func (w workers) execute(ctx context.Context, dir string, o order) (output string, err error) {
	if err := writeJSON(filepath.Join(dir, orderFile), o); err != nil {
		return "", err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return "", err
	}
	defer log.Close()
	command := exec.Command(w.command[0], w.command[1:]...)
	command.Env = append(os.Environ(), workerVariable+"="+dir)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return "", err
	}

	ctx, cancel := context.WithDeadline(ctx, o.Deadline)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = errKilled
		_ = command.Process.Kill() // it may have just ended
		select {
		case <-done:
		case <-time.After(2 * time.Second): // a process that is stuck in the kernel's driver cannot die
		}
	}
	text, _ := io.ReadAll(io.NewSectionReader(log, 0, 1<<20))
	return string(text), err
}

var ownFunction = regexp.MustCompile(`(?m)^\S*/scoria/(?:\w+/)*([\w.(*)]+)\(`)

// epitaph sums a crash up: the last words before Go's stack traces, and the first function of Scoria's in those.
func (w workers) epitaph(exit error, output string) string {
	const mostLines, mostRunes = 4, 400
	words, traces, _ := strings.Cut(output, "\ngoroutine ")
	lines := strings.FieldsFunc(words, func(r rune) bool { return r == '\n' || r == '\r' })
	lines = lines[max(0, len(lines)-mostLines):]
	if exit != nil {
		lines = append([]string{exit.Error()}, lines...)
	}
	// It is cleaned before it is cut, since half a name would not be known for one.
	text := fmt.Sprintf("%.*s", mostRunes, w.private.message(strings.Join(lines, "; ")))
	if function := ownFunction.FindStringSubmatch(traces); function != nil {
		text += "; in " + function[1]
	}
	return text
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
