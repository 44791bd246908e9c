//go:build cuda

package main

import (
	"log"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
)

func TestMain(m *testing.M) {
	if err := emulator.Load(); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// make check-bundle runs every stage on every workload.
func TestStagesReportAndFailWithTheGPU(t *testing.T) {
	for stage, want := range map[string]string{
		"quick": "cases agree", "methods": "ok    mgflow at 98x66", "repeats": "2 runs are identical", "streams": "ok    8 streams", "kernels": "Refine",
	} {
		t.Run(stage, func(t *testing.T) {
			var out strings.Builder
			c := &checker{out: &out, small: true, only: "mgflow"}
			if err := c.run(stage, ""); err != nil || !strings.Contains(out.String(), want) {
				t.Errorf("got %v, and\n%s", err, &out)
			}
			emulator.FailKernel(t, emulator.IllegalAddress, 3)
			if err := c.run(stage, ""); err == nil {
				t.Error("a failed kernel passed")
			}
		})
	}
}
