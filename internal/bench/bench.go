// Package bench times the methods on any device, on synthetic frames that are already in its memory.
package bench

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// Workload is one method with one set of settings.
type Workload struct {
	Name string
	open func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error)
}

// step issues one frame's work.
type step struct {
	process func(*compute.Frame) error
	close   func()
}

// Clip is a noisy textured scene that pans back and forth, in a device's memory.
type Clip struct {
	device compute.Device
	arena  *compute.Arena
	frames []*compute.Frame
}

// NewClip draws a clip. Close releases it.
func NewClip(device compute.Device, format *compute.Format, size compute.Size) (*Clip, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	c, random := &Clip{device: device, arena: compute.NewArena(device)}, rand.New(rand.NewPCG(1, 1))
	for n := range 3 {
		frame := c.arena.Frame(format, size)
		err := c.arena.Err()
		for i := 0; err == nil && i < len(format.Colors); i++ {
			plane := frame.Color(i)
			pan := 2.5 * float64(n*plane.Width) / float64(size.Width)
			err = grid.Write(device, plane, grid.Tabulate(plane.Size(), func(x, y int) float64 {
				return (texture(float64(x)+pan, float64(y)) + 12*random.NormFloat64()) * float64(format.Max()) / 255
			}))
		}
		if err != nil {
			c.Close()
			return nil, err
		}
		c.frames = append(c.frames, &frame)
	}
	c.frames = append(c.frames, c.frames[1])
	return c, nil
}

func texture(x, y float64) float64 {
	return 128 + 40*math.Sin(x/97+y/61) + 60*min(max(2*math.Sin(x/13+y*y/40000)*math.Sin(y/17+x*x/90000), -0.5), 0.5)
}

// Close releases the clip's memory.
func (c *Clip) Close() { c.arena.Release() }

// Report times every workload for about that long, and prints a row for each.
func (c *Clip) Report(ctx context.Context, out io.Writer, duration time.Duration) error {
	if _, err := fmt.Fprintf(out, "%10s %9s  %s\n", "ms", "frames/s", "element"); err != nil {
		return err
	}
	for _, w := range Workloads() {
		took, err := c.time(ctx, w, duration)
		if err != nil {
			return fmt.Errorf("%s: %w", w.Name, err)
		}
		if _, err := fmt.Fprintf(out, "%10.3f %9.1f  %s\n", 1e3*took.Seconds(), 1/took.Seconds(), w.Name); err != nil {
			return err
		}
	}
	return nil
}

// warmUp is the frames in which a method allocates its memory.
const warmUp = 3

// time returns the median time that a frame takes, from its first operation to the end of the wait.
// It measures for about that long, and at least three frames.
func (c *Clip) time(ctx context.Context, w Workload, duration time.Duration) (time.Duration, error) {
	arena := compute.NewArena(c.device)
	defer arena.Release()
	s, err := w.open(c.device, c.frames[0], arena)
	if err != nil {
		return 0, err
	}
	defer s.close()
	var times []time.Duration
	for end := time.Now().Add(duration); len(times) < warmUp+3 || time.Now().Before(end); {
		began := time.Now()
		for _, err := range [...]error{s.process(c.frames[len(times)%len(c.frames)]), c.device.Wait(), ctx.Err()} {
			if err != nil {
				return 0, err
			}
		}
		times = append(times, time.Since(began))
	}
	times = times[warmUp:]
	slices.Sort(times)
	return times[len(times)/2], nil
}
