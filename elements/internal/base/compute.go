package base

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// cudaWorks looks for a driver and a card, the first time that an element could use them.
var cudaWorks = sync.OnceValue(func() bool {
	_, err := cuda.GPUs()
	return err == nil
})

// placement returns the backend and the GPU that apply now: a change waits for the next start.
func (e *element[S]) placement() (backend, int) {
	e.lock.Lock()
	defer e.lock.Unlock()
	s := cmp.Or(e.started, &e.settings.device)
	return s.backend, s.deviceID
}

func (e *element[S]) TakesCUDA() bool {
	backend, _ := e.placement()
	return backend != backendCPU && cudaWorks()
}

func (e *element[S]) GPU() int {
	_, id := e.placement()
	return id
}

// compute takes a frame through a device. If backend=auto finds that the GPU fails on a frame in
// system memory, the CPU does that frame again, and those after it.
func (e *element[S]) compute(in, out gstbridge.Buffer) (err error) {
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

	backend, id := e.placement()
	if id < 0 && s.frame.context.Absent() && e.class.GPU != nil {
		id = e.class.GPU(&e.current.own)
	}
	onGPU := !s.frame.context.Absent() || backend != backendCPU && !s.gaveUpGPU
	fault := e.run(onGPU, id)
	switch {
	case fault == nil || !onGPU:
		return fault
	case backend == backendCUDA:
		return fmt.Errorf("backend=cuda: %w", fault)
	case !s.frame.context.Absent():
		return fmt.Errorf("frames in CUDA memory: %w", fault)
	}

	s.gaveUpGPU = true
	e.closeDevice()
	if err := e.run(false, id); err != nil {
		return err // the GPU was not to blame
	}
	if cuda.IsAbsent(fault) {
		e.class.log.Infof(e.self, "no CUDA: %v", fault)
	} else {
		e.self.Warn(fmt.Errorf("going on with the CPU, because CUDA failed: %w", fault))
	}
	return nil
}

// run does the mapped frame's work, on the CPU or on a GPU in the frame's context.
func (e *element[S]) run(onGPU bool, id int) (err error) {
	s := &e.stream
	if s.device != nil && s.device.context != s.frame.context {
		e.closeDevice()
	}
	if s.device == nil {
		if onGPU {
			s.device, err = OpenGPU(s.frame.context, id)
		} else {
			s.device, err = openCPU()
		}
		if err != nil {
			return err
		}
		e.class.log.Infof(e.self, "running on %s (%s)", s.device.backend, s.device.name)
	}
	if !onGPU {
		s.device.cpu.SetThreads(e.current.device.threads)
	}
	// Even after a failure, what was issued must end before the frames are unmapped.
	return cmp.Or(e.issue(), s.device.Wait())
}

func (e *element[S]) issue() (err error) {
	s := &e.stream
	s.frame.Device = s.device
	if s.processor == nil {
		if s.processor, err = e.class.Open(s.device.Device, s.format); err != nil {
			return err
		}
	}
	if s.frame.In, err = s.staging.input(s.device, &s.in); err != nil {
		return err
	}
	if s.frame.Writes {
		if s.frame.Out, err = s.staging.output(s.device, &s.out); err != nil {
			return err
		}
	}
	if err := s.processor.Process(&s.frame, &e.current.own); err != nil {
		return err
	}
	if s.frame.Writes {
		s.staging.deliver(s.device, &s.out)
	}
	return nil
}
