package base

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// Frame is what a Processor works on.
type Frame struct {
	In, Out compute.Frame // in the device's memory; Out only if Writes
	Writes  bool
	First   bool // since the start, a flush or a new stream
	Timing  gstbridge.Timing
	Device  *Device
	Element gstbridge.Element
	Buffer  gstbridge.Buffer // the one that goes out, with the input's metas, which may change

	context gstbridge.CUDAContext // of a stream in CUDA memory
	held    *heldFrames
}

// Prepare takes the frame's copy of the settings.
func (e *element[S]) Prepare() (writes bool) {
	e.lock.Lock()
	e.current = e.settings
	e.lock.Unlock()
	if e.class.Delay != nil {
		e.self.SetDelay(e.class.Delay(&e.current.own))
		return true
	}
	return e.class.Writes(&e.current.own)
}

// Process takes a frame through the Processor: its pixels first, and then its results.
func (e *element[S]) Process(in, out gstbridge.Buffer) error {
	began, s := time.Now(), &e.stream
	timing := e.self.Timing(in)
	if now := timing.Timestamp; now != gstbridge.NoTime {
		if now < s.lastTimestamp {
			e.reset("time went backward")
		}
		s.lastTimestamp = now
	}
	s.frame = Frame{
		Writes: e.class.Delay == nil && e.class.Writes(&e.current.own), First: !s.started, Timing: timing, Device: s.device,
		Element: e.self, Buffer: out, context: e.self.CUDAContext(), held: &s.held,
	}
	s.started = true
	if p, can := s.processor.(Idler[S]); !can || !p.Idle(&s.frame, &e.current.own) {
		if err := e.processPixels(in, out); err != nil {
			e.closeDevice() // the host may need the memory, and a frame that still follows starts afresh
			return err
		}
	}
	var err error
	if s.stats, err = s.processor.Publish(&s.frame, &e.current.own, s.stats[:0]); err != nil {
		return err
	}
	took := time.Since(began)
	if e.self.Logs(gstbridge.LevelLog) {
		e.self.Logf(gstbridge.LevelLog, "frame at %v took %v: %v", time.Duration(timing.Timestamp), took, s.stats)
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	e.stats.record(s.device, took, s.stats)
	return nil
}

// processPixels maps the frame and picks its device. If backend=auto finds that the GPU fails on a frame
// in system memory, the CPU does that frame again, and those after it.
func (e *element[S]) processPixels(in, out gstbridge.Buffer) (err error) {
	s := &e.stream
	defer e.self.Unmap()
	if s.in, err = e.self.MapInput(in, s.format); err != nil {
		return err
	}
	if s.frame.Writes {
		if s.out, err = e.self.MapOutput(out, s.format); err != nil {
			return err
		}
	}

	backend, _ := e.placement()
	onGPU, id := e.choose()
	holds := len(s.held.frames) > 0
	fault := e.processOn(onGPU, id)
	switch {
	case fault == nil || !onGPU:
		return fault
	case backend == backendCUDA:
		return fmt.Errorf("backend=cuda: %w", fault)
	case !s.frame.context.Absent():
		return fmt.Errorf("frames in CUDA memory: %w", fault)
	case holds:
		return fmt.Errorf("on the GPU, with frames held back: %w; backend=cpu avoids the GPU", fault)
	}

	s.gaveUpGPU = true
	e.closeDevice()
	if err := e.processOn(false, id); err != nil {
		return err // the GPU was not to blame
	}
	if cuda.IsAbsent(fault) {
		e.self.Logf(gstbridge.LevelInfo, "no CUDA: %v", fault)
	} else {
		e.self.Warn(fmt.Errorf("going on with the CPU, because CUDA failed: %w", fault))
	}
	return nil
}

// processOn does the mapped frame's work on the CPU, or on a GPU.
func (e *element[S]) processOn(onGPU bool, id int) error {
	if err := e.openDevice(onGPU, id); err != nil {
		return err
	}
	s := &e.stream
	err := e.andWait(func() (err error) {
		if s.processor == nil {
			if s.processor, err = e.class.Open(s.device.Device, s.format); err != nil {
				return err
			}
		}
		p, can := s.processor.(LumaReader)
		if s.frame.In, err = s.staging.input(s.device, &s.in, can && p.ReadsOnlyLuma(&s.frame, s.format.Format)); err != nil {
			return err
		}
		return e.withOutput(func() error { return s.processor.Process(&s.frame, &e.current.own) })
	})
	if err == nil {
		s.held.settle(e.self, &s.staging)
	}
	return err
}

// withOutput gives the frame its Out for the work, if it Writes.
func (e *element[S]) withOutput(work func() error) (err error) {
	s := &e.stream
	if !s.frame.Writes {
		return work()
	}
	if s.frame.Out, err = s.staging.output(s.device, &s.out); err != nil {
		return err
	}
	if err = work(); err == nil {
		s.staging.download(s.device, &s.out)
	}
	return err
}

// andWait does the work, and waits for the device. Even after a failure or a panic, what was issued must
// end before the frames are unmapped.
func (e *element[S]) andWait(work func() error) error {
	return cmp.Or(gstbridge.Recovering(work), e.stream.device.Wait())
}
