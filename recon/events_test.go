package recon_test

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/reference/phantom"
	"github.com/scoria/scoria/internal/testkit/gputest"
	"github.com/scoria/scoria/ops/tomo"
	"github.com/scoria/scoria/recon"
)

func TestEachFindingIsAnEventAndASentence(t *testing.T) {
	oneRow := func(values []float32) recon.ScanData {
		return recon.ScanData{Rows: 1, Bins: rawBins, Projections: values}
	}
	integrals := oneRow(phantom.Disc(0.5).Sinogram(tomo.HalfTurn(rawAngles), rawBins, rawAxis))
	blank := oneRow(slices.Repeat([]float32{7}, rawAngles*rawBins))
	lostRow := rawData()
	clear(lostRow.Flats[:rawBins])

	dev := gputest.Open(t, engine.Options{})
	for _, c := range []struct {
		kind    recon.Kind
		warning bool
		name    string
		value   any
		data    recon.ScanData
		opts    recon.Options
	}{
		{recon.ScanOpened, false, "projections", rawAngles, rawData(), recon.Options{}},
		{recon.AxisFound, false, "axis", 33.5, rawData(), recon.Options{}},
		{recon.AxisOffCentre, true, "axis", 9.0, rawData(), recon.Options{Axis: new(9.0)}},
		{recon.AxisWeak, true, "axis", 31.5, blank, recon.Options{}},
		{recon.MissingWedge, true, "", nil, rawData(), recon.Options{Angles: tomo.HalfTurn(2 * rawAngles)[:rawAngles]}},
		{recon.NotNormalised, false, "", nil, integrals, recon.Options{NoLog: true}},
		{recon.LikeIntegrals, true, "", nil, integrals, recon.Options{}},
		{recon.OpenBeamFound, false, "open_beam", 7.0, blank, recon.Options{}},
		{recon.PixelsRepaired, true, "pixels", rawAngles * rawBins, lostRow, recon.Options{}},
		{recon.PixelsIsolated, true, "pixels", rawAngles * rawBins, lostRow, recon.Options{}},
	} {
		var events []recon.Event
		var sentences []string
		c.opts.OnEvent = func(e recon.Event) { events = append(events, e) }
		c.opts.Notify = func(message string) { sentences = append(sentences, message) }
		volumeOf(t.Context(), t, newPlan(t, dev, c.data, c.opts), 0, 1)

		at := slices.IndexFunc(events, func(e recon.Event) bool { return e.Kind == c.kind })
		if at < 0 {
			t.Errorf("no %s among %v", c.kind, events)
			continue
		}
		e := events[at]
		if (e.Level == slog.LevelWarn) != c.warning || e.Values[c.name] != c.value {
			t.Errorf("got %#v, want a warning: %t, with %s = %v", e, c.warning, c.name, c.value)
		}
		if message, warned := strings.CutPrefix(sentences[at], "Warning: "); message != e.Message || warned != c.warning {
			t.Errorf("%s: Notify heard %q", c.kind, sentences[at])
		}
	}

	dark := must(recon.NewScan(oneRow(make([]float32, rawAngles*rawBins))))
	if _, err := recon.NewPlan(t.Context(), dev, dark, recon.Options{Angles: tomo.HalfTurn(rawAngles)}); !errors.Is(err, recon.ErrNoBeam) {
		t.Errorf("a scan of zeros: %v", err)
	}
}
