// Command gpucheck runs the parity suite and the benchmarks on every GPU of this machine. It needs
// neither Go nor GStreamer there; make gpu-bundle builds it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/bench"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/oracle"
	"github.com/mgvision/mgvision/internal/compute/parity"
)

type options struct {
	parity, quick bool
	duration      time.Duration
	size          compute.Size
}

func main() {
	var o options
	flag.BoolVar(&o.parity, "parity", true, "compare every kernel with the float64 reference")
	flag.BoolVar(&o.quick, "quick", false, "only the few cases that together touch every kernel")
	flag.DurationVar(&o.duration, "bench", time.Second, "how long to time each workload; 0 times none")
	flag.IntVar(&o.size.Width, "width", 1920, "of the timed frames")
	flag.IntVar(&o.size.Height, "height", 1080, "of the timed frames")
	flag.Parse()
	if err := run(os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "gpucheck:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, o options) error {
	gpus, err := cuda.GPUs()
	for _, gpu := range gpus {
		_, _ = fmt.Fprintf(out, "device %d: %s, %d MiB\n", gpu.ID, gpu.Name, gpu.Memory>>20)
		err = errors.Join(err, check(out, gpu, o))
	}
	return err
}

func check(out io.Writer, gpu cuda.GPU, o options) error {
	device, err := cuda.Open(gpu.ID)
	if err != nil {
		return err
	}
	defer device.Close()
	if o.parity {
		if err := compare(out, device, o.quick); err != nil {
			return err
		}
	}
	if o.duration <= 0 {
		return nil
	}
	return measure(out, device, o)
}

func compare(out io.Writer, device cuda.Device, quick bool) error {
	var failures []error
	cases := 0
	for _, c := range parity.Cases() {
		if quick && !c.Quick {
			continue
		}
		cases++
		if err := c.Compare(device, &oracle.Device{}); err != nil {
			failures = append(failures, err)
		}
		if device.Wait() != nil {
			break // every later case would repeat the device's error
		}
	}
	_, _ = fmt.Fprintf(out, "  parity: %d of %d cases agree\n", cases-len(failures), cases)
	return errors.Join(failures...)
}

func measure(out io.Writer, device cuda.Device, o options) error {
	clip, err := bench.NewClip(device, compute.FormatNamed("NV12"), o.size)
	if err != nil {
		return err
	}
	defer clip.Close()
	_, _ = fmt.Fprintf(out, "  %dx%d NV12\n", o.size.Width, o.size.Height)
	return clip.Report(context.Background(), out, o.duration)
}
