package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/bench"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
)

func benchCommand() *cli.Command {
	return &cli.Command{
		Name:      "bench",
		Usage:     "time each element's presets on this machine",
		ArgsUsage: "[poisson]",
		Description: "The frames are synthetic, and already in the device's memory. With poisson, it instead times\n" +
			"sequential Gauss-Seidel, each smoother and multigrid on Poisson's equation.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "backend", Value: "auto", Usage: "run on `DEVICE` [one of auto, cpu, cuda]"},
			&cli.IntFlag{Name: "cuda-device-id", Value: -1, Usage: "take GPU `N`; -1 is the least used"},
			&cli.IntFlag{Name: "n-threads", Usage: "use at most `N` threads of the CPU", DefaultText: "every core"},
			&cli.StringFlag{Name: "size", Value: "1920x1080", Usage: "time frames of `WxH`"},
			&cli.StringFlag{Name: "format", Value: "I420", Usage: "time frames of that `FORMAT`, such as NV12, v210 or RGB"},
			&cli.DurationFlag{Name: "duration", Value: time.Second, Usage: "time each row for this `LONG`"},
			&cli.IntSliceFlag{
				Name: "sizes", Value: cli.NewIntSlice(128, 256, 512, 768),
				Usage: "with poisson, solve squares with these `SIDES`, separated by commas",
			},
		},
		Action: runBench,
	}
}

// benchmark prints its results on a device with that description.
type benchmark func(device compute.Device, name string) error

func runBench(c *cli.Context) error {
	prepare, foreign := elementBench, []string{"sizes"}
	if c.NArg() == 1 && c.Args().First() == "poisson" {
		prepare, foreign = poissonBench, []string{"size", "format", "duration"}
	} else if c.NArg() > 0 {
		return misuse(c, "bench takes no argument but poisson")
	}
	for _, flag := range foreign {
		if c.IsSet(flag) {
			return misuse(c, "--%s does not apply to %s", flag, strings.TrimSpace("bench "+c.Args().First()))
		}
	}
	run, err := prepare(c)
	if err != nil {
		return misuse(c, "%v", err)
	}
	return onBackend(c, run)
}

// onBackend runs a benchmark on the device that the flags ask for.
func onBackend(c *cli.Context, run benchmark) error {
	backend, threads := c.String("backend"), c.Int("n-threads")
	switch {
	case backend != "auto" && backend != "cpu" && backend != "cuda":
		return misuse(c, "backend cannot be %q; give auto, cpu or cuda", backend)
	case threads < 0:
		return misuse(c, "n-threads cannot be %d; give 0 or more", threads)
	case backend != "cpu":
		gpu, err := cuda.Open(c.Int("cuda-device-id"))
		if err == nil {
			defer gpu.Close()
			return run(gpu, fmt.Sprintf("GPU %d (%s)", gpu.GPU().ID, gpu.GPU().Name))
		}
		if backend == "cuda" {
			return err
		}
	}
	device, err := cpu.New()
	if err != nil {
		return err
	}
	if threads == 0 || threads > cpu.Cores() {
		threads = cpu.Cores()
	}
	device.SetThreads(threads)
	return run(device, fmt.Sprintf("the CPU (%s, %s)", cpu.InstructionSet(), count(threads, "thread")))
}

// elementBench checks the flags of a plain "bench", and returns what runs it.
func elementBench(c *cli.Context) (benchmark, error) {
	size, err := parseSize(c.String("size"))
	if err != nil {
		return nil, err
	}
	format := compute.FormatNamed(c.String("format"))
	if format == nil {
		return nil, fmt.Errorf("format cannot be %q; gst-inspect-1.0 mgdenoise lists the formats", c.String("format"))
	}
	if c.Duration("duration") < 0 {
		return nil, errors.New("duration cannot be negative")
	}
	return func(device compute.Device, name string) error {
		clip, err := bench.NewClip(device, format, size)
		if err != nil {
			return err
		}
		defer clip.Close()
		if _, err := fmt.Fprintf(c.App.Writer, "%dx%d %s on %s\n\n", size.Width, size.Height, format.Name, name); err != nil {
			return err
		}
		return clip.Report(c.Context, c.App.Writer, c.Duration("duration"))
	}, compute.CheckSize(size)
}
