package elements

import (
	"errors"

	"github.com/mgvision/mgvision/internal/cpu"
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

var deviceProperties = []property[deviceSettings]{
	enumeration("backend", "Where the work is done", "MgBackend", choices{
		backendAuto: {Nick: "auto", Description: "CUDA where it works, else the CPU"},
		backendCPU:  {Nick: "cpu", Description: "The processor's vector units"},
		backendCUDA: {Nick: "cuda", Description: "An NVIDIA GPU, or an error that says why not"},
	}, func(s *deviceSettings) *backend { return &s.backend }).beforeStart(),
	integer("cuda-device-id", "The GPU to use; -1 follows the incoming memory, else takes the least used one",
		-1, 1023, func(s *deviceSettings) *int { return &s.deviceID }).beforeStart(),
	integer("n-threads", "The most CPU threads to use; 0 is one for each core",
		0, 1024, func(s *deviceSettings) *int { return &s.threads }),
}

// device is where an element's frames are computed.
type device struct {
	*cpu.Device
	backend, name string
}

func openDevice(s deviceSettings) (*device, error) {
	if s.backend == backendCUDA {
		return nil, errors.New("backend=cuda: this build has no CUDA support")
	}
	d, err := cpu.New()
	if err != nil {
		return nil, err
	}
	return &device{d, "cpu", cpu.InstructionSet()}, nil
}
