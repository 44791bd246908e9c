package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/bench"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/compute/oracle"
	"github.com/mgvision/mgvision/internal/compute/parity"
)

// parity compares every operation with the float64 reference.
func (c *checker) parity() error { return c.openAndCompare(c.small) }

// quick takes only the cases that together touch every kernel, which suits a sanitizer.
func (c *checker) quick() error { return c.openAndCompare(true) }

func (c *checker) openAndCompare(quick bool) error {
	device, err := cuda.Open(c.gpu)
	if err != nil {
		return err
	}
	defer device.Close()
	c.compareCases(device, quick)
	return nil
}

func (c *checker) compareCases(device cuda.Device, quick bool) {
	cases := slices.DeleteFunc(parity.Cases(), func(p parity.Case) bool { return quick && !p.Quick })
	agree := 0
	for _, p := range cases {
		if err := p.Compare(device, &oracle.Device{}); err != nil {
			c.verdict("parity", "", err)
		} else {
			agree++
		}
		if device.Wait() != nil {
			break // every later case would repeat the device's error
		}
	}
	c.printf("      %d of %d cases agree with the reference", agree, len(cases))
}

// repeated returns a workload's result, which must be the same each time.
func repeated(clip *bench.Clip, w bench.Workload, times int) ([]float32, error) {
	run, err := clip.Open(w)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	first, err := run.Result()
	for n := 2; n <= times && err == nil; n++ {
		var again []float32
		if again, err = run.Result(); err == nil && !slices.Equal(again, first) {
			err = fmt.Errorf("run %d differs from the first, by %.3g on average", n, meanDifference(again, first))
		}
	}
	return first, err
}

func meanDifference[T byte | float32](a, b []T) float64 {
	if len(a) != len(b) || len(a) == 0 {
		return math.Inf(1)
	}
	sum := 0.0
	for i := range a {
		sum += math.Abs(float64(a[i]) - float64(b[i]))
	}
	return sum / float64(len(a))
}

// methods compares each whole method with the CPU, at both sizes.
func (c *checker) methods() error {
	host, err := cpu.New()
	if err != nil {
		return err
	}
	for _, size := range c.sizes() {
		onCPU, failure := bench.NewClip(host, compute.FormatNamed("NV12"), size)
		if failure != nil {
			return failure
		}
		err = errors.Join(err, c.withClip(size, func(_ cuda.Device, clip *bench.Clip) error {
			for _, w := range c.workloads() {
				got, err := repeated(clip, w, 1)
				want, failure := repeated(onCPU, w, 1)
				difference := meanDifference(got, want)
				detail := fmt.Sprintf("%.2g from the CPU on average, of %g allowed", difference, w.Tolerance)
				if err = cmp.Or(err, failure); err == nil && !(difference <= w.Tolerance) {
					err = errors.New(detail)
				}
				c.verdict(fmt.Sprintf("%s at %dx%d", w.Name, size.Width, size.Height), detail, err)
			}
			return nil
		}))
		onCPU.Close()
	}
	return err
}

// repeats looks for races, which show as a result that varies.
func (c *checker) repeats() error {
	times := 100
	if c.small {
		times = 2
	}
	return c.withClip(c.sizes()[0], func(_ cuda.Device, clip *bench.Clip) error {
		for _, w := range c.workloads() {
			_, err := repeated(clip, w, times)
			c.verdict(w.Name, fmt.Sprintf("%d runs are identical", times), err)
		}
		return nil
	})
}

// streams runs all the workloads on eight streams at once, each from another place in the list. Each must give what it gives alone.
func (c *checker) streams() error {
	const count = 8
	workloads, times := c.workloads(), 5
	if c.small {
		times = 1
	}
	alone := make([][]float32, len(workloads))
	err := c.withClip(c.sizes()[0], func(_ cuda.Device, clip *bench.Clip) (err error) {
		for i := 0; i < len(workloads) && err == nil; i++ {
			alone[i], err = repeated(clip, workloads[i], 1)
		}
		return err
	})
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	var failures [count]error
	for stream := range count {
		running.Go(func() {
			failures[stream] = c.withClip(c.sizes()[0], func(_ cuda.Device, clip *bench.Clip) error {
				for n := range workloads {
					i := (n + stream) % len(workloads)
					if got, err := repeated(clip, workloads[i], times); err != nil || !slices.Equal(got, alone[i]) {
						return fmt.Errorf("%s: %w", workloads[i].Name, cmp.Or(err, errors.New("the result differs from that of one stream")))
					}
				}
				return nil
			})
		})
	}
	running.Wait()
	c.verdict(fmt.Sprint(count, " streams at once"), "each gives what it gives alone", errors.Join(failures[:]...))
	return nil
}
