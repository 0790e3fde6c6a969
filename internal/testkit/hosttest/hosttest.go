//go:build cgo

// Package hosttest embeds the engine in a renderer, under the validation layer.
package hosttest

import (
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/headless"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

// Each runs a subtest on an adopted device of each driver, with a stand-alone one beside it. The renderer's
// validation layer would report a use of anything that the engine destroyed, and anything that it left.
func Each(t *testing.T, opts engine.Options, test func(t *testing.T, h *headless.Renderer, dev, alone *engine.Device)) {
	gputest.EachDriver(t, opts, func(t *testing.T, alone *engine.Device) {
		h, err := headless.Open(alone.Info().Name, true)
		gputest.Check(t, err)
		opts.NoCache = true
		dev, err := engine.Adopt(h.Host(), opts)
		gputest.Check(t, err)
		t.Cleanup(func() {
			dev.Close()
			h.Begin(0).Submit() // the renderer's device still works
			if messages := h.Close(); messages > 0 {
				t.Errorf("%d validation messages", messages)
			}
		})
		test(t, h, dev, alone)
	})
}
