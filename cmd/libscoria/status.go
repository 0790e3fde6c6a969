package main

// #include "entry.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/graphcache"
	"github.com/scoria/scoria/recon"
)

// statusError is an error of this package with a status other than SCORIA_ERROR_ARGUMENT.
type statusError struct {
	error
	status C.scoria_status
}

func failf(status C.scoria_status, format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), status}
}

// vulkanCall matches how the engine names a Vulkan call that failed.
var vulkanCall = regexp.MustCompile(`: vk[A-Z]\w+: `)

func statusOf(err error) C.scoria_status {
	if own, ok := errors.AsType[statusError](err); ok {
		return own.status
	}
	switch {
	case errors.Is(err, context.Canceled):
		return C.SCORIA_ERROR_CANCELLED
	case errors.Is(err, catalog.ErrType):
		return C.SCORIA_ERROR_TYPE
	case errors.Is(err, engine.ErrDeviceLost):
		return C.SCORIA_ERROR_DEVICE_LOST
	case errors.Is(err, engine.ErrOutOfMemory), errors.Is(err, recon.ErrMemory):
		return C.SCORIA_ERROR_OUT_OF_MEMORY
	case errors.Is(err, engine.ErrNoLoader), errors.Is(err, engine.ErrNoDevice):
		return C.SCORIA_ERROR_NO_DEVICE
	case errors.Is(err, engine.ErrUnsupported), errors.Is(err, catalog.ErrUnknown):
		return C.SCORIA_ERROR_UNSUPPORTED
	case errors.Is(err, engine.ErrClosed), errors.Is(err, graphcache.ErrReplaced):
		return C.SCORIA_ERROR_HANDLE
	case errors.Is(err, fs.ErrNotExist):
		return C.SCORIA_ERROR_NO_FILE
	case errors.Is(err, fs.ErrExist):
		return C.SCORIA_ERROR_EXISTS
	case errors.As(err, new(syscall.Errno)), errors.Is(err, fs.ErrPermission), errors.Is(err, recon.ErrTempFile):
		return C.SCORIA_ERROR_FILE
	case vulkanCall.MatchString(err.Error()):
		return C.SCORIA_ERROR_INTERNAL
	}
	return C.SCORIA_ERROR_ARGUMENT
}

// inOwnTerms gives an error's message, with the C name of the engine's option that it advises.
func inOwnTerms(err error) string {
	return strings.ReplaceAll(err.Error(), "Limits.SubmissionWork", "scoria_device_options.submission_work")
}

// guard runs the body of a C function, and turns an error or a panic into a status and a message.
func guard(body func() error) C.scoria_status {
	err := func() (err error) {
		defer recoverInto(&err)
		return body()
	}()
	if err == nil {
		return C.SCORIA_OK
	}
	C.keep_message(C.CString(inOwnTerms(err)))
	return statusOf(err)
}

// recoverInto turns a panic into an error. It must be deferred.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = failf(C.SCORIA_ERROR_INTERNAL, "a fault in Scoria: %v\n%s", cause, debug.Stack())
	}
}
