package base

import (
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// Queue is the Processor of a Class with a Delay, whose outputs do not pair off with its inputs. Process gets
// a Frame with no Out and no Buffer, which it may Hold. After Publish come Next and Render in turns, until
// no output is due. Reset and Close release every held frame.
type Queue[S any] interface {
	Processor[S]
	// Next describes the output that is due, if any. When draining, no input follows, and then Reset does.
	Next(s *S, draining bool) (next Output, due bool)
	// Render issues the work of the output that Next described. The Frame has no In.
	Render(*Frame, *S) error
}

// Output describes a frame that a Queue is to put out.
type Output struct {
	// Source gives it its metas and flags. Captions and the timecode go only to its first output.
	Source              *HeldFrame
	Timestamp, Duration uint64
	Moved               bool // things lie elsewhere than in Source, so metas with places are left out
}

// HeldFrame is an input that stays in the device's memory, without a copy.
type HeldFrame struct {
	compute.Frame
	Timing gstbridge.Timing

	input            gstbridge.Held
	staged           bool // Frame is a stand-in from staging
	source, released bool
}

// Hold keeps the input until Release.
func (f *Frame) Hold() *HeldFrame {
	if f.held.fresh == nil {
		f.held.fresh = &HeldFrame{Frame: f.In, Timing: f.Timing}
	}
	return f.held.fresh
}

// Release gives the frame back, once the work that has been issued is done.
func (h *HeldFrame) Release() { h.released = true }

type heldFrames struct {
	frames []*HeldFrame
	fresh  *HeldFrame // of the input in hand, whose mapping is still the element's
}

// settle follows a wait for the device. It takes over the input if that was held, and gives back what was released.
func (h *heldFrames) settle(element gstbridge.Element, staging *staging) {
	if h.fresh != nil {
		h.fresh.input, h.fresh.staged = element.HoldInput(), staging.detachInput()
		h.frames, h.fresh = append(h.frames, h.fresh), nil
	}
	h.frames = slices.DeleteFunc(h.frames, func(f *HeldFrame) bool {
		if f.released {
			f.input.Release()
		}
		if f.released && f.staged {
			staging.spare = append(staging.spare, f.Frame)
		}
		return f.released
	})
}

func (e *element[S]) releaseHeld() {
	s := &e.stream
	s.held.fresh = nil
	for _, f := range s.held.frames {
		f.Release()
	}
	s.held.settle(e.self, &s.staging)
}

// Next implements gstbridge.QueuedFilter.
func (e *element[S]) Next(draining bool) (gstbridge.Output, bool) {
	s := &e.stream
	if s.processor == nil {
		return gstbridge.Output{}, false
	}
	next, due := s.processor.(Queue[S]).Next(&e.current.own, draining)
	if !due {
		s.held.settle(e.self, &s.staging)
		return gstbridge.Output{}, false
	}
	repeat := next.Source.source
	next.Source.source = true
	return gstbridge.Output{Source: next.Source.input.Buffer(), Timestamp: next.Timestamp, Duration: next.Duration, Repeat: repeat, Moved: next.Moved}, true
}

// Render implements gstbridge.QueuedFilter.
func (e *element[S]) Render(out gstbridge.Buffer) (err error) {
	began, s := time.Now(), &e.stream
	defer e.self.Unmap()
	if s.out, err = e.self.MapOutput(out, s.format); err != nil {
		return err
	}
	s.frame = Frame{Writes: true, Timing: e.self.Timing(out), Device: s.device, Element: e.self, Buffer: out, context: s.device.context}
	err = e.andWait(func() error {
		return e.withOutput(func() error { return s.processor.(Queue[S]).Render(&s.frame, &e.current.own) })
	})
	if err != nil {
		e.closeDevice()
		return err
	}
	s.held.settle(e.self, &s.staging)
	e.lock.Lock()
	defer e.lock.Unlock()
	e.stats.extend(time.Since(began))
	return nil
}

// Drained implements gstbridge.QueuedFilter.
func (e *element[S]) Drained() { e.reset("drained") }
