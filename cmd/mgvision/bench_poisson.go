package main

import (
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/cmd/mgvision/internal/poisson"
	"github.com/mgvision/mgvision/internal/compute"
)

// poissonBench checks the flags of "bench poisson", and returns what runs it.
func poissonBench(c *cli.Context) (benchmark, error) {
	for _, side := range c.IntSlice("sizes") {
		if err := poisson.CheckSide(side); err != nil {
			return nil, err
		}
	}
	return func(device compute.Device, name string) error { return benchPoisson(c, device, name) }, nil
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
