//go:build cuda

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/internal/bench"
	"github.com/mgvision/mgvision/internal/compute"
)

func TestChecksAndTimesEveryCard(t *testing.T) {
	if err := emulator.Load(); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(&out, options{true, true, time.Nanosecond, compute.Size{Width: 48, Height: 32}}); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Count(text, "cases agree") != 2 || strings.Count(text, "  mg")+strings.Count(text, "  eigenmatch") != 2*len(bench.Workloads()) {
		t.Errorf("got\n%s", text)
	}
}
