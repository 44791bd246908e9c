// Package doctor finds out what works on this machine, and what to install.
package doctor

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// Status is the outcome of a check.
type Status string

// The outcomes. Something Missing is optional; something Failed is not.
const (
	OK      Status = "ok"
	Missing Status = "missing"
	Failed  Status = "FAILED"
)

// Check is one finding.
type Check struct {
	Name   string
	Status Status
	Detail string
}

// Section is a group of findings.
type Section struct {
	Title  string
	Checks []Check
}

// Report is every finding.
type Report []Section

// Healthy reports whether no check failed.
func (r Report) Healthy() bool {
	return !slices.ContainsFunc(r, func(s Section) bool {
		return slices.ContainsFunc(s.Checks, func(c Check) bool { return c.Status == Failed })
	})
}

// Examine runs every check.
func Examine(ctx context.Context) Report {
	if err := elements.Register(); err != nil {
		return Report{{"System", system()}, {"Elements", []Check{{"registration", Failed, err.Error()}}}}
	}
	return Report{
		{"System", system()},
		{"Elements", []Check{tryDenoise(ctx), tryFlow(ctx), tryStabilize(ctx), tryFramerate(ctx), tryMatch(ctx, nil), installedPlugin(ctx)}},
		{"GPU", gpus()},
		{"Formats", formats()},
	}
}

func system() []Check {
	return []Check{
		{"mgvision", OK, fmt.Sprintf("%s, built with %s for %s/%s", elements.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)},
		{"GStreamer", OK, media.GStreamerVersion()},
		{"CPU", OK, fmt.Sprintf("%s, %d cores", cpu.InstructionSet(), cpu.Cores())},
	}
}

func formats() []Check {
	var checks []Check
	for _, f := range media.Features() {
		check := Check{Name: f.Name, Status: OK}
		if len(f.Missing) > 0 {
			check.Status = Missing
			check.Detail = fmt.Sprintf("no %s; apt install %s", strings.Join(f.Missing, ", "), strings.Join(f.Packages, " "))
		}
		checks = append(checks, check)
	}
	return checks
}
