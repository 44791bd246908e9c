// Command gpucheck runs one stage of the checks for a machine with an NVIDIA card. make gpu-bundle
// builds it, with the script that runs them all.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/bench"
	"github.com/mgvision/mgvision/internal/compute"
)

// checker holds the options, and collects what fails.
type checker struct {
	out       io.Writer
	gpu       int
	small     bool
	only      string
	gstreamer string
	failures  int
}

var stages = map[string]func(*checker) error{
	"cards": (*checker).cards, "parity": (*checker).parity, "quick": (*checker).quick, "methods": (*checker).methods,
	"repeats": (*checker).repeats, "streams": (*checker).streams, "plugin": (*checker).plugin,
	"times": (*checker).times, "kernels": (*checker).kernels,
}

func main() {
	c := &checker{out: os.Stdout}
	flag.IntVar(&c.gpu, "gpu", 0, "the card to check")
	flag.BoolVar(&c.small, "small", false, "tiny frames and few repeats, as the emulator needs")
	flag.StringVar(&c.only, "only", "", "only the workload of this name")
	flag.StringVar(&c.gstreamer, "gstreamer", "gstreamer", "the folder of the bundled GStreamer")
	ptx := flag.String("ptx", "", "a `file` of kernels in place of the built-in ones, in every stage but plugin")
	flag.Parse()
	if err := c.run(flag.Arg(0), *ptx); err != nil {
		fmt.Fprintln(os.Stderr, "gpucheck:", err)
		os.Exit(1)
	}
}

func (c *checker) run(stage, ptx string) error {
	if stages[stage] == nil {
		return fmt.Errorf("after the flags, name a stage: %s", strings.Join(slices.Sorted(maps.Keys(stages)), ", "))
	}
	if ptx != "" {
		text, err := os.ReadFile(ptx)
		if err != nil {
			return err
		}
		cuda.UsePTX(string(text))
	}
	err := stages[stage](c)
	if c.failures > 0 {
		err = errors.Join(err, fmt.Errorf("%d failed", c.failures))
	}
	return err
}

func (c *checker) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.out, format+"\n", args...) // there is nowhere else to complain
}

// verdict prints a check's line.
func (c *checker) verdict(name, detail string, err error) {
	if err != nil {
		c.failures++
		c.printf("FAIL  %s: %v", name, err)
		return
	}
	c.printf("ok    %s: %s", name, detail)
}

// sizes returns the usual size of the frames, and a larger one.
func (c *checker) sizes() [2]compute.Size {
	if c.small {
		return [2]compute.Size{{Width: 64, Height: 48}, {Width: 98, Height: 66}}
	}
	return [2]compute.Size{{Width: 1920, Height: 1080}, {Width: 3840, Height: 2160}}
}

func (c *checker) workloads() []bench.Workload {
	return slices.DeleteFunc(bench.Workloads(), func(w bench.Workload) bool { return c.only != "" && w.Name != c.only })
}

// withClip opens the card, with a clip of that size on it.
func (c *checker) withClip(size compute.Size, use func(cuda.Device, *bench.Clip) error) error {
	device, err := cuda.Open(c.gpu)
	if err != nil {
		return err
	}
	defer device.Close()
	clip, err := bench.NewClip(device, compute.FormatNamed("NV12"), size)
	if err != nil {
		return err
	}
	defer clip.Close()
	return use(device, clip)
}

// cards opens each card, which compiles the kernels, and runs a few cases there.
func (c *checker) cards() error {
	gpus, err := cuda.GPUs()
	for _, gpu := range gpus {
		began := time.Now()
		device, err := cuda.Open(gpu.ID)
		c.verdict(fmt.Sprintf("GPU %d, %s, %d MiB, %d multiprocessors", gpu.ID, gpu.Name, gpu.Memory>>20, gpu.Multiprocessors),
			fmt.Sprintf("opened in %.2f s", time.Since(began).Seconds()), err)
		if err == nil {
			c.compareCases(device, true)
			device.Close()
		}
	}
	return err
}
