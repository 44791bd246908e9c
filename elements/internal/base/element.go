package base

import (
	"fmt"
	"sync"

	"github.com/go-gst/go-glib/glib"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// element is the base of all the elements; it is a gstbridge.Filter. It keeps the settings, which
// any thread may change, apart from the stream, which works on a copy taken once a frame.
type element[S any] struct {
	class *Class[S]
	self  gstbridge.Element

	changing sync.Mutex // held to change settings and started, which may take long; it comes before lock
	lock     sync.Mutex
	settings settings[S]
	started  *deviceSettings // as they were at the start, until the stop
	stats    stats

	current settings[S] // this frame's
	stream  stream[S]
}

type settings[S any] struct {
	own    S
	device deviceSettings
}

// stream is what an element holds between caps and stop.
type stream[S any] struct {
	format        gstbridge.VideoFormat
	device        *Device               // may be nil until the first frame
	knownContext  gstbridge.CUDAContext // the pipeline's at the start, if any
	processor     Processor[S]          // nil until the first frame of a format
	staging       staging
	gaveUpGPU     bool // system memory stays with the CPU until the stop
	in, out       gstbridge.Mapped
	frame         Frame
	stats         []Stat
	held          heldFrames
	lastTimestamp uint64
	started       bool // a frame has come since the start, a flush or a new stream
}

// New implements glib.GoObjectSubclass.
func (e *element[S]) New() glib.GoObjectSubclass {
	return &element[S]{class: e.class, settings: settings[S]{e.class.Defaults, deviceDefaults}}
}

func (e *element[S]) Attach(self gstbridge.Element) {
	e.self = self
	self.SetCategory(e.class.log)
	if e.class.Delay != nil {
		self.SetQueued(e.class.ChangesRate)
	}
}

func (e *element[S]) WriteProperty(index int, value *glib.Value) {
	if err := e.write(index, value); err != nil {
		e.self.Warn(fmt.Errorf("%w (the earlier value stays in use)", err))
	}
}

func (e *element[S]) write(index int, value *glib.Value) error {
	e.changing.Lock()
	defer e.changing.Unlock()
	next := e.settings
	if own := e.class.Properties; index >= len(own) {
		deviceProperties[index-len(own)].write(&next.device, value)
	} else if own[index].write(&next.own, value); e.started != nil && own[index].resolve != nil {
		if err := own[index].resolve(&next.own); err != nil {
			return err
		}
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	e.settings = next
	return nil
}

func (e *element[S]) ReadProperty(index int, value *glib.Value) {
	e.lock.Lock()
	defer e.lock.Unlock()
	switch own := e.class.Properties; {
	case index < len(own):
		own[index].read(&e.settings.own, value)
	case index < len(own)+len(deviceProperties):
		deviceProperties[index-len(own)].read(&e.settings.device, value)
	default:
		e.stats.structure().GiveTo(value)
	}
}

func (e *element[S]) Start() error {
	if err := e.startSettings(); err != nil {
		return err
	}
	e.preload()
	return nil
}

func (e *element[S]) startSettings() error {
	e.changing.Lock()
	defer e.changing.Unlock()
	own := e.settings.own
	if err := e.class.start(&own); err != nil {
		e.class.stop(&own)
		return err
	}
	if e.class.Speed != nil {
		e.self.SetSpeed(e.class.Speed(&own))
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	e.settings.own, e.started, e.stats = own, new(e.settings.device), stats{}
	e.current = e.settings
	return nil
}

func (e *element[S]) Stop() {
	e.closeDevice()
	e.stream.knownContext.Unref()
	e.stream = stream[S]{}
	e.changing.Lock()
	defer e.changing.Unlock()
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.started != nil {
		e.class.stop(&e.settings.own)
	}
	e.started = nil
}

func (e *element[S]) closeDevice() {
	e.closeProcessor()
	if e.stream.device != nil {
		e.stream.device.Close()
		e.stream.device = nil
	}
}

func (e *element[S]) closeProcessor() {
	if e.stream.processor != nil {
		e.stream.processor.Close()
		e.stream.processor = nil
	}
	e.releaseHeld()
	e.stream.staging.release()
}

func (e *element[S]) SetFormat(format gstbridge.VideoFormat) error {
	if format != e.stream.format {
		e.closeProcessor()
		e.stream.format = format
	}
	return nil
}

func (e *element[S]) Interrupt() {
	e.stream.started = false
	e.reset("a flush or a new stream")
}

func (e *element[S]) reset(cause string) {
	if e.stream.processor != nil {
		e.self.Logf(gstbridge.LevelDebug, "reset: %s", cause)
		e.stream.processor.Reset()
	}
	e.releaseHeld()
}

func (e *element[S]) End() {
	if p, ok := e.stream.processor.(Finisher); ok {
		p.Finish()
	}
}
