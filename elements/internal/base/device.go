package base

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

type backend int

const (
	backendAuto backend = iota
	backendCPU
	backendCUDA
)

// deviceSettings are the settings that every element has.
type deviceSettings struct {
	backend  backend
	deviceID int
	threads  int
}

var deviceDefaults = deviceSettings{deviceID: -1}

var deviceProperties = []Property[deviceSettings]{
	Enumeration("backend", "Where the work is done", "MgBackend", Choices{
		backendAuto: {Nick: "auto", Description: "CUDA where it works and pays, else the CPU"},
		backendCPU:  {Nick: "cpu", Description: "The processor's vector units"},
		backendCUDA: {Nick: "cuda", Description: "An NVIDIA GPU, or an error that says why not"},
	}, func(s *deviceSettings) *backend { return &s.backend }).BeforeStart(),
	Integer("cuda-device-id", "The GPU to use; -1 follows the incoming memory, else takes the least used one",
		-1, 1023, func(s *deviceSettings) *int { return &s.deviceID }).BeforeStart(),
	Integer("n-threads", "The most CPU threads to use; 0 is one for each core",
		0, 1024, func(s *deviceSettings) *int { return &s.threads }),
}

// Device is where an element's frames are computed.
type Device struct {
	compute.Device // one of the next two
	cpu            *cpu.Device
	CUDA           cuda.Device
	context        gstbridge.CUDAContext // the GPU's, if it is GStreamer's
	backend, name  string
	traced         bool
}

func openCPU() (*Device, error) {
	d, err := cpu.New()
	if err != nil {
		return nil, err
	}
	return &Device{Device: d, cpu: d, backend: "cpu", name: cpu.InstructionSet()}, nil
}

// OpenGPU opens a device in GStreamer's context or, with none, in that card's own. The device keeps
// its context alive until it is closed, so it may outlive the element.
func OpenGPU(context gstbridge.CUDAContext, id int) (*Device, error) {
	var d cuda.Device
	var err error
	switch {
	case context.Absent():
		d, err = cuda.Open(id)
	case id >= 0 && id != context.GPU():
		err = fmt.Errorf("the frames are on GPU %d, but cuda-device-id is %d; leave it at -1 to follow them", context.GPU(), id)
	default:
		d, err = cuda.Adopt(cuda.Context(context.Handle()))
	}
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("GPU %d, %s", d.GPU().ID, d.GPU().Name)
	return &Device{Device: d, CUDA: d, context: context.Ref(), backend: "cuda", name: name}, nil
}

// Close releases a GPU.
func (d *Device) Close() {
	if d.CUDA != nil {
		d.CUDA.Close()
		d.context.Unref()
	}
}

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

// choose says where the next frame is computed: whether on a GPU, and on which, or -1 for any.
func (e *element[S]) choose() (onGPU bool, id int) {
	s, own := &e.stream, &e.current.own
	backend, id := e.placement()
	if !s.frame.context.Absent() {
		return true, id
	}
	if id < 0 && e.class.GPU != nil {
		id = e.class.GPU(own)
	}
	if backend != backendAuto {
		return backend == backendCUDA, id
	}
	stays := s.device != nil && s.device.CUDA != nil && s.processor != nil
	return !s.gaveUpGPU && (stays || e.class.IsLight == nil || !e.class.IsLight(own)), id
}

// preload opens the GPU that the frames are likely to need. The driver may compile the kernels for seconds,
// which a live source would lose once it plays. A failure is met again, and reported, at the first frame.
func (e *element[S]) preload() {
	s := &e.stream
	s.knownContext = e.self.KnownContext()
	if onGPU, id := e.choose(); onGPU || !s.knownContext.Absent() {
		_ = e.openDevice(true, id)
	}
}

// openDevice readies the CPU or a GPU for a frame. A GPU works in the frame's context, or else in the pipeline's.
func (e *element[S]) openDevice(onGPU bool, id int) (err error) {
	s := &e.stream
	context := s.frame.context
	if known := s.knownContext; onGPU && context.Absent() && !known.Absent() && (id < 0 || id == known.GPU()) {
		context = known
	}
	if s.device != nil && (s.device.context != context || (s.device.CUDA != nil) != onGPU) {
		e.closeDevice()
	}
	if s.device == nil {
		if onGPU {
			s.device, err = OpenGPU(context, id)
		} else {
			s.device, err = openCPU()
		}
		if err != nil {
			return err
		}
		e.self.Logf(gstbridge.LevelInfo, "running on %s (%s)", s.device.backend, s.device.name)
	}
	if !onGPU {
		s.device.cpu.SetThreads(e.current.device.threads)
	}
	if traced := e.self.Logs(gstbridge.LevelTrace); traced != s.device.traced {
		s.device.trace(traced, e.self)
	}
	s.frame.Device = s.device
	return nil
}

// trace has the device log the time of each operation, or ends that.
func (d *Device) trace(on bool, element gstbridge.Element) {
	var report compute.Tracer
	if d.traced = on; on {
		report = func(operation string, _ any, took time.Duration) {
			element.Logf(gstbridge.LevelTrace, "%s took %v", operation, took)
		}
	}
	if d.CUDA != nil {
		d.CUDA.SetTracer(report)
	} else {
		d.cpu.SetTracer(report)
	}
}
