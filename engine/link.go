package engine

import (
	"context"
	"runtime"

	"github.com/scoria/scoria/vk"
)

// link is one direction of the way between the host's arrays and tensors, with the queue that its copies run on.
type link struct {
	dev     *Device
	queue   *queue
	upward  bool // towards the device
	staging *staging
}

func newLink(d *Device, upward bool) *link {
	l := &link{dev: d, upward: upward}
	l.staging = newStaging(l)
	return l
}

// move takes the way between data and a tensor that costs the host least. The device has finished with the tensor.
func (l *link) move(ctx context.Context, tensor region, data []byte) error {
	d, b := l.dev, tensor.memory.block
	// Reading uncached memory is many times slower than a copy by the device, even where both are RAM.
	reachable := b.mapped != nil && (l.upward || b.flags&hostCached != 0)
	// A software driver would copy on one of the host's own cores, where the engine takes several.
	if !reachable || d.info.Kind != CPU {
		if lent, ok := d.memory.findLent(data); ok {
			return l.copyAndWait(tensor, lent)
		}
	}
	switch {
	case !reachable:
		return l.moveImported(ctx, tensor, data)
	case l.upward:
		return d.writeMapped(tensor, data)
	}
	return d.readMapped(tensor, data)
}

// moveImported lets the device copy from or to the caller's own pages, and stages what it cannot reach.
func (l *link) moveImported(ctx context.Context, tensor region, data []byte) error {
	d := l.dev
	defer runtime.KeepAlive(data)
	from, to := d.importablePart(data)
	if l.upward && d.faults.has(pinsPagesLate) { // only an array that is downloaded into is sure to be writable
		to = from
	}
	page := max(d.physical.importAlignment, 1)
	most := roundUp(min(maxImportBytes, d.info.Limits.TensorBytes), page)
	at := from
	for at < to && ctx.Err() == nil {
		size := min(most, to-at)
		b, refusal := d.importBlock(data[at:][:size])
		if refusal != nil {
			d.logger.Debug("an array is staged, since the driver does not import it", "reason", refusal)
			break
		}
		err := l.copyAndWait(tensor.part(at, size), (&allocation{dev: d, block: b, size: size}).whole())
		d.destroyBlock(b)
		if err != nil {
			return err
		}
		at += size
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := l.staging.move(ctx, tensor.part(0, from), data[:from]); err != nil {
		return err
	}
	return l.staging.move(ctx, tensor.part(at, len(data)-at), data[at:])
}

// startCopy starts a copy between a tensor and host memory. Whatever uses the tensor next waits for it.
func (l *link) startCopy(tensor, host region) (*Job, error) {
	dst, src := host, tensor
	if l.upward {
		dst, src = tensor, host
	}
	return l.dev.startOnce(l.queue, []*allocation{tensor.memory}, func(commands vk.CommandBuffer) {
		l.dev.emitCopy(commands, dst, src)
	})
}

// copyAndWait cannot be cancelled, since the host memory is the caller's again on return.
func (l *link) copyAndWait(tensor, host region) error {
	job, err := l.startCopy(tensor, host)
	if err != nil {
		return err
	}
	return l.dev.await(context.Background(), job)
}
