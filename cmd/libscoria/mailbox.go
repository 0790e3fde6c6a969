package main

// #include "entry.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/scoria/scoria/engine"
)

// mailboxWait is how long a caller is kept from its own affairs, such as a signal.
const mailboxWait = 100 * time.Millisecond

// A mailbox brings a job's messages to the caller's thread, one at a time. There are no callbacks, since an exception
// such as Python's KeyboardInterrupt cannot pass through one.
type mailbox struct {
	letters  chan *letter
	finished chan struct{} // closed once last and err are set
	last     letter
	err      error

	mu     sync.Mutex
	held   *letter // what the caller was last given; its sender waits
	text   *C.char // the held letter's
	closed bool
}

type letter struct {
	message C.scoria_recon_message
	text    string
	data    []byte // for the caller to fill or to take
	moved   bool   // the caller has done so
	answer  chan error
}

func newMailbox() *mailbox {
	return &mailbox{letters: make(chan *letter), finished: make(chan struct{})}
}

// post returns once the caller has asked for the next message, or closed the job.
func (m *mailbox) post(ctx context.Context, l letter) error {
	l.answer = make(chan error, 1)
	select {
	case m.letters <- &l:
		return <-l.answer
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *mailbox) finish(last letter, err error) {
	m.last, m.err = last, err
	close(m.finished)
}

// release lets the held letter's sender go on. It needs mu.
func (m *mailbox) release(outcome error) {
	if m.held != nil {
		m.held.answer <- outcome
	}
	C.free(unsafe.Pointer(m.text))
	m.held, m.text = nil, nil
}

func (m *mailbox) next() (message C.scoria_recon_message, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return message, fmt.Errorf("reconstruction: %w", engine.ErrClosed)
	}
	if m.held != nil && m.held.message.kind == C.SCORIA_RECON_READ && !m.held.moved {
		return message, errors.New("the last message asks for data: give it with scoria_recon_transfer")
	}
	m.release(nil)
	l := &letter{}
	select {
	case l = <-m.letters:
		m.held = l
	case <-m.finished:
		l, err = &m.last, m.err
	case <-time.After(mailboxWait):
	}
	m.text = C.CString(l.text)
	message = l.message
	message.text, message.bytes = m.text, C.int64_t(len(l.data))
	return message, err
}

// close waits for a job that has been cancelled.
func (m *mailbox) close() {
	m.mu.Lock()
	m.closed = true
	m.release(context.Canceled)
	m.mu.Unlock()
	<-m.finished
}

//export goReconTransfer
func goReconTransfer(id C.scoria_recon, data unsafe.Pointer, size C.int64_t) C.scoria_status {
	return with(id, func(_ context.Context, r *reconRun) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		l := r.held
		if l == nil || l.data == nil {
			return failf(C.SCORIA_ERROR_HANDLE, "the last message has no data to give or take")
		}
		if int(size) != len(l.data) {
			return fmt.Errorf("%d bytes, want the message's %d", size, len(l.data))
		}
		var a arguments
		host := a.memory("the transfer", data, len(l.data), 1)
		if l.message.kind == C.SCORIA_RECON_READ {
			copy(l.data, host)
		} else {
			copy(host, l.data)
		}
		l.moved = a.err == nil
		return a.err
	})
}
