package elements

import (
	"sync"
	"time"

	"github.com/go-gst/go-glib/glib"

	"github.com/mgvision/mgvision/internal/gstbridge"
)

// element is the base of all the elements; it is a gstbridge.Filter. It keeps the settings, which
// any thread may change, apart from the stream, which works on a copy taken once a frame.
type element[S any] struct {
	class *class[S]
	self  gstbridge.Element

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
	format    gstbridge.VideoFormat
	device    *device      // nil until the first frame
	processor processor[S] // nil until the first frame of a format
	staging   staging
	gaveUpGPU bool // system memory stays with the CPU until the stop
	in, out   gstbridge.Mapped
	frame     frame
	figures   []figure
	last      uint64 // timestamp
}

// New implements glib.GoObjectSubclass.
func (e *element[S]) New() glib.GoObjectSubclass {
	return &element[S]{class: e.class, settings: settings[S]{e.class.defaults, deviceDefaults}}
}

func (e *element[S]) Attach(self gstbridge.Element) { e.self = self }

func (e *element[S]) WriteProperty(index int, value *glib.Value) {
	e.lock.Lock()
	defer e.lock.Unlock()
	if own := e.class.properties; index < len(own) {
		own[index].write(&e.settings.own, value)
	} else {
		deviceProperties[index-len(own)].write(&e.settings.device, value)
	}
}

func (e *element[S]) ReadProperty(index int, value *glib.Value) {
	e.lock.Lock()
	defer e.lock.Unlock()
	switch own := e.class.properties; {
	case index < len(own):
		own[index].read(&e.settings.own, value)
	case index < len(own)+len(deviceProperties):
		deviceProperties[index-len(own)].read(&e.settings.device, value)
	default:
		e.stats.structure().GiveTo(value)
	}
}

func (e *element[S]) Start() error {
	e.lock.Lock()
	defer e.lock.Unlock()
	e.started, e.stats = new(e.settings.device), stats{}
	return nil
}

func (e *element[S]) Stop() {
	e.closeDevice()
	e.stream = stream[S]{}
	e.lock.Lock()
	defer e.lock.Unlock()
	e.started = nil
}

func (e *element[S]) closeDevice() {
	e.closeProcessor()
	if e.stream.device != nil {
		e.stream.device.close()
		e.stream.device = nil
	}
}

func (e *element[S]) closeProcessor() {
	if e.stream.processor != nil {
		e.stream.processor.close()
		e.stream.processor = nil
	}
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
	if e.stream.processor != nil {
		e.stream.processor.forget()
	}
}

func (e *element[S]) Prepare() bool {
	e.lock.Lock()
	e.current = e.settings
	e.lock.Unlock()
	e.stream.frame.writes = e.class.writes(&e.current.own)
	return e.stream.frame.writes
}

func (e *element[S]) Process(in, out gstbridge.Buffer) error {
	began, s := time.Now(), &e.stream
	s.frame.timing, s.frame.context = e.self.Timing(in), e.self.CUDAContext()
	s.frame.element, s.frame.buffer = e.self, out
	if now := s.frame.timing.Timestamp; now != gstbridge.NoTime {
		if now < s.last {
			e.Interrupt()
		}
		s.last = now
	}
	if err := e.compute(in, out); err != nil {
		return err
	}
	var err error
	if s.figures, err = s.processor.conclude(&s.frame, &e.current.own, s.figures[:0]); err != nil {
		return err
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	e.stats.record(s.device, time.Since(began), s.figures)
	return nil
}
