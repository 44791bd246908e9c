// Package parity compares two devices operation by operation, on seeded inputs with awkward sizes,
// strides and encodings. Tests compare each device with the oracle; doctor compares a GPU with the CPU.
package parity

import (
	"fmt"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// Case is one experiment that any device can run.
type Case struct {
	Name string
	// Quick marks the few cases that together touch every kernel.
	Quick bool
	run   func(b *bench)
}

// Cases returns the whole suite.
func Cases() []Case {
	return slices.Concat(pixelCases(), noiseCases(), tvCases(), linearCases(), flowCases(), eigenCases(), scanCases(), renderCases(), temporalCases(), dctCases())
}

// sized returns the case that runs an experiment at one size.
func sized(name string, size compute.Size, run func(*bench, compute.Size)) Case {
	return Case{fmt.Sprintf("%s/%dx%d", name, size.Width, size.Height), size == quickSize, func(b *bench) { run(b, size) }}
}

// Outcome is what a case produced on one device.
type Outcome []result

// result is a list of numbers, and how far another device's may lie from them.
type result struct {
	name      string
	values    []float64
	width     int // of the plane that they fill; 0 for a plain list
	tolerance tolerance
}

// tolerance allows a difference of absolute + relative·|value|, except in a share of outliers,
// which may go past that by outlierBound.
type tolerance struct{ absolute, relative, outliers, outlierBound float64 }

// Run runs the case on a device.
func (c Case) Run(device compute.Device) (Outcome, error) {
	b := newBench(device, c.Name)
	defer b.arena.Release()
	if err := b.attempt(c.run); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	return b.results, nil
}

// Compare runs the case on both devices and returns an error that locates their worst difference.
func (c Case) Compare(device, reference compute.Device) error {
	got, err := c.Run(device)
	if err != nil {
		return err
	}
	want, err := c.Run(reference)
	if err != nil {
		return err
	}
	if err := got.Near(want); err != nil {
		return fmt.Errorf("%s: %w", c.Name, err)
	}
	return nil
}

// Near returns an error unless the outcome is within tolerance of want.
func (o Outcome) Near(want Outcome) error {
	for i, r := range o {
		if err := r.near(want[i].values, r.tolerance); err != nil {
			return err
		}
	}
	return nil
}

// Equal returns an error unless the outcome is exactly want.
func (o Outcome) Equal(want Outcome) error {
	for i, r := range o {
		if err := r.near(want[i].values, tolerance{}); err != nil {
			return err
		}
	}
	return nil
}

func (r result) near(want []float64, t tolerance) error {
	worst, worstExcess, outliers := 0, 0.0, 0
	for i, value := range r.values {
		excess := math.Abs(value-want[i]) - t.absolute - t.relative*math.Abs(want[i])
		if math.IsNaN(excess) {
			return fmt.Errorf("%s%s is %g, want %g", r.name, r.place(i), value, want[i])
		}
		if excess > 0 {
			outliers++
		}
		if excess > worstExcess {
			worst, worstExcess = i, excess
		}
	}
	if float64(outliers) > t.outliers*float64(len(want)) || worstExcess > t.outlierBound {
		return fmt.Errorf("%s%s is %g, want %g; %d of %d values differ",
			r.name, r.place(worst), r.values[worst], want[worst], outliers, len(want))
	}
	return nil
}

func (r result) place(index int) string {
	if r.width == 0 {
		return fmt.Sprintf("[%d]", index)
	}
	return fmt.Sprintf(" at (%d, %d)", index%r.width, index/r.width)
}
