package doctor

import (
	"fmt"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/compute/parity"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

func gpus() []Check {
	cards, err := cuda.GPUs()
	if err != nil {
		return []Check{{"CUDA", Missing, err.Error()}}
	}
	var checks []Check
	for _, card := range cards {
		checks = append(checks, tryGPU(card))
	}
	memory := Check{"CUDA memory", OK, "frames pass between elements without leaving the GPU"}
	if err := gstbridge.LoadCUDA(); err != nil {
		memory.Status, memory.Detail = Missing, err.Error()
	}
	return append(checks, memory)
}

func tryGPU(card cuda.GPU) Check {
	name := fmt.Sprintf("GPU %d (%s, %d MiB)", card.ID, card.Name, card.Memory>>20)
	device, err := cuda.Open(card.ID)
	if err != nil {
		return Check{name, Failed, err.Error()}
	}
	defer device.Close()
	return compareWithCPU(name, device)
}

// compareWithCPU runs the few parity cases that together touch every kernel.
func compareWithCPU(name string, device compute.Device) Check {
	reference, err := cpu.New()
	if err != nil {
		return Check{name, Failed, err.Error()}
	}
	count := 0
	for _, c := range parity.Cases() {
		if !c.Quick {
			continue
		}
		if err := c.Compare(device, reference); err != nil {
			return Check{name, Failed, "the comparison with the CPU failed: " + err.Error()}
		}
		count++
	}
	return Check{name, OK, fmt.Sprintf("agrees with the CPU in %d cases", count)}
}
