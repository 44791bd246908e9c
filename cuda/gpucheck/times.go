package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/bench"
	"github.com/mgvision/mgvision/internal/compute"
)

// times prints what a frame takes, as the host sees it.
func (c *checker) times() (err error) {
	duration := 500 * time.Millisecond
	if c.small {
		duration = 0
	}
	for _, size := range c.sizes() {
		c.printf("%dx%d NV12", size.Width, size.Height)
		err = errors.Join(err, c.withClip(size, func(_ cuda.Device, clip *bench.Clip) error {
			return clip.Report(context.Background(), c.out, duration)
		}))
	}
	return err
}

// cost is what the calls of one operation add up to.
type cost struct {
	calls, bytes int
	took         time.Duration
}

func (c cost) bytesPerSecond() float64 { return float64(c.bytes) / c.took.Seconds() }

// profile returns the costs of some work, by operation.
func profile(device cuda.Device, work func() error) (map[string]cost, error) {
	costs := map[string]cost{}
	device.SetTracer(func(operation string, job any, took time.Duration) {
		c := costs[operation]
		costs[operation] = cost{c.calls + 1, c.bytes + traffic(reflect.ValueOf(job)), c.took + took}
	})
	defer device.SetTracer(nil)
	return costs, cmp.Or(work(), device.Wait())
}

// traffic returns the bytes that a job moves if it reads or writes each of its planes once.
func traffic(v reflect.Value) (bytes int) {
	switch {
	case !v.CanInterface():
	case v.Type() == reflect.TypeFor[compute.Projection]():
		return v.Interface().(compute.Projection).Rows * v.Interface().(compute.Projection).Length
	case v.Type() == reflect.TypeFor[compute.Plane]():
		if p := v.Interface().(compute.Plane); !p.Absent() {
			return p.Size().Area() * max(p.Step, 1)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			bytes += traffic(v.Field(i))
		}
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			bytes += traffic(v.Index(i))
		}
	}
	return bytes
}

// bandwidth measures a copy that is far larger than any cache.
func (c *checker) bandwidth(device cuda.Device) (float64, error) {
	size := compute.Size{Width: 16384, Height: 16384}
	if c.small {
		size = c.sizes()[0]
	}
	arena := compute.NewArena(device)
	defer arena.Release()
	from, to := arena.Frame(compute.FormatNamed("GRAY8"), size), arena.Frame(compute.FormatNamed("GRAY8"), size)
	if err := arena.Err(); err != nil {
		return 0, err
	}
	job := compute.Copy{Out: to.Bytes(0), In: from.Bytes(0)}
	device.Copy(job) // to warm up
	costs, err := profile(device, func() error {
		for range 10 {
			device.Copy(job)
		}
		return nil
	})
	return costs["Copy"].bytesPerSecond(), err
}

// kernels prints each operation's time in a frame, by the GPU's clock, and its share of the memory bandwidth.
func (c *checker) kernels() error {
	return c.withClip(c.sizes()[0], func(device cuda.Device, clip *bench.Clip) error {
		peak, err := c.bandwidth(device)
		if err != nil {
			return err
		}
		c.printf("A copy moves %.4g GB/s. Each call is a launch of its own here, and counts each of its planes once.", peak/1e9)
		for _, w := range c.workloads() {
			costs, err := profileFrame(device, clip, w)
			c.verdict(w.Name, "calls, µs, MB, and the share of that rate", err)
			for _, name := range slices.SortedFunc(maps.Keys(costs), func(a, b string) int { return cmp.Compare(costs[b].took, costs[a].took) }) {
				o := costs[name]
				c.printf("      %-16s %4d %9.1f %8.2f %4.0f%%", name, o.calls, 1e6*o.took.Seconds(), float64(o.bytes)/1e6, 100*o.bytesPerSecond()/peak)
			}
		}
		return nil
	})
}

func profileFrame(device cuda.Device, clip *bench.Clip, w bench.Workload) (map[string]cost, error) {
	run, err := clip.Open(w)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	if _, err := run.Result(); err != nil {
		return nil, err
	}
	return profile(device, run.Next)
}
