// Package exposure tells 16-bit gray that holds only the 10 or 12 bits of a sensor, and would pass for black.
package exposure

import (
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// White is the greatest code of such a picture.
const White = 1<<12 - 1

const side = 32

// Meter looks at frames. Close it after use.
type Meter struct {
	device    compute.Device
	memory    compute.Scratch
	thumbnail [side * side]float32
}

// NewMeter returns a meter for frames on that device.
func NewMeter(device compute.Device) *Meter {
	return &Meter{device: device, memory: compute.NewScratch(device)}
}

// Close releases the meter's memory.
func (m *Meter) Close() { m.memory.Release() }

// Correct returns the colorimetry by which the frame shows its contrast. For 16-bit gray it waits for the device.
func (m *Meter) Correct(frame *compute.Frame, colors compute.Colorimetry) (compute.Colorimetry, error) {
	if len(frame.Format.Colors) > 1 || frame.Format.Bits < 16 {
		return colors, nil
	}
	addr, err := m.memory.Reserve(4 * len(m.thumbnail))
	if err != nil {
		return colors, err
	}
	m.device.Shrink(compute.Shrinking{
		Out: compute.Plane{Addr: addr, Stride: 4 * side, Width: side, Height: side, Encoding: compute.Float32, Step: 4},
		In:  frame.Color(0), Width: float32(frame.Width), Height: float32(frame.Height), Gain: 1,
	})
	m.device.Download(compute.AsBytes(m.thumbnail[:]), addr)
	if err := m.device.Wait(); err != nil {
		return colors, err
	}
	switch brightest := slices.Max(m.thumbnail[:]); {
	case brightest > White+0.5 || !m.showsSomething():
	case brightest > White/4+0.5:
		colors.White = White
	default:
		colors.White = White / 4
	}
	return colors, nil
}

// showsSomething tells a picture from a black frame's noise, in which neighbors differ as much as any two places.
func (m *Meter) showsSomething() bool {
	const minVariance = 100 // of codes
	var mean, variance, steps float32
	for _, value := range m.thumbnail {
		mean += value / side / side
	}
	for i, value := range m.thumbnail[1:] {
		step := value - m.thumbnail[i]
		variance, steps = variance+(value-mean)*(value-mean), steps+step*step
	}
	return variance > minVariance*side*side && variance > 0.7*steps
}
