package main

/*
#include "entry.h"

// user is a number to Go, which would reject a pointer that leads nowhere.
static int32_t tell(scoria_watcher watcher, uintptr_t user, int64_t iteration, double done, double residual) {
	return watcher((void *)user, iteration, done, residual);
}
*/
import "C"

import (
	"context"

	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/ops/tomo"
)

// watched returns a context under which a watcher, if there is one, hears of each iteration and may cancel.
func watched(ctx context.Context, watcher C.scoria_watcher, user C.uintptr_t) (context.Context, context.CancelFunc) {
	if watcher == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	return catalog.WithWatcher(ctx, func(p tomo.SolverProgress) {
		if ctx.Err() != nil {
			return
		}
		if stop := C.tell(watcher, user, C.int64_t(p.Iteration), C.double(p.Done), C.double(p.Residual)); stop != 0 {
			cancel()
		}
	}), cancel
}
