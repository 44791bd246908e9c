package main

import (
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/cpu"
	"github.com/mgvision/mgvision/internal/poisson"
)

func benchCommand() *cli.Command {
	return &cli.Command{
		Name:      "bench",
		Usage:     "time sequential Gauss-Seidel, each smoother and multigrid on Poisson's equation",
		ArgsUsage: "poisson",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "backend", Value: "cpu", Usage: "run on `DEVICE`, cpu or cuda"},
			&cli.IntSliceFlag{Name: "sizes", Value: cli.NewIntSlice(128, 256, 512, 768), Usage: "solve squares with these `SIDES`, separated by commas"},
		},
		Action: runBench,
	}
}

func runBench(c *cli.Context) error {
	if c.NArg() != 1 || c.Args().First() != "poisson" {
		return misuse(c, "bench takes one argument, poisson")
	}
	for _, side := range c.IntSlice("sizes") {
		if err := poisson.CheckSide(side); err != nil {
			return misuse(c, "%v", err)
		}
	}
	device, name, release, err := openBackend(c)
	if err != nil {
		return err
	}
	defer release()
	return benchPoisson(c, device, name)
}

// openBackend returns the device that the flag asks for, its description, and what releases it.
func openBackend(c *cli.Context) (compute.Device, string, func(), error) {
	switch backend := c.String("backend"); backend {
	case "cpu":
		device, err := cpu.New()
		return device, fmt.Sprintf("the CPU (%s, threads: %d)", cpu.InstructionSet(), cpu.Cores()), func() {}, err
	case "cuda":
		device, err := cuda.Open(-1)
		if err != nil {
			return nil, "", nil, err
		}
		return device, fmt.Sprintf("GPU %d (%s)", device.GPU().ID, device.GPU().Name), device.Close, nil
	default:
		return nil, "", nil, misuse(c, "backend cannot be %q; give cpu or cuda", backend)
	}
}

func benchPoisson(c *cli.Context, device compute.Device, name string) error {
	const (
		repeatFor = 200 * time.Millisecond
		heading   = "Poisson's equation to a relative residual of %g on %s.\nThe sequential loops run on one CPU thread.\n"
		row       = "%5v  %-19s %7v %9s %10s  %s\n"
	)
	if _, err := fmt.Fprintf(c.App.Writer, heading, poisson.Tolerance, name); err != nil {
		return err
	}
	for _, side := range c.IntSlice("sizes") {
		if _, err := fmt.Fprintf(c.App.Writer, "\n"+row, "size", "method", "sweeps", "residual", "ms", "speed-up"); err != nil {
			return err
		}
		err := poisson.Run(c.Context, device, side, repeatFor, func(r poisson.Result) error {
			speedUp := "given up"
			if r.Solved() {
				speedUp = fmt.Sprintf("%8.2f", r.SpeedUp)
			}
			_, err := fmt.Fprintf(c.App.Writer, row, side, r.Method, r.Sweeps,
				fmt.Sprintf("%.2e", r.Residual), fmt.Sprintf("%.2f", 1e3*r.Time.Seconds()), speedUp)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
