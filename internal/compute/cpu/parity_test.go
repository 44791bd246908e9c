package cpu

import (
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/oracle"
	"github.com/mgvision/mgvision/internal/compute/parity"
)

func TestParity(t *testing.T) {
	for _, c := range parity.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			want, err := c.Run(&oracle.Device{})
			if err != nil {
				t.Fatal(err)
			}
			for _, set := range InstructionSets() {
				divided := outcome(t, c, set, 13)
				if err := divided.Near(want); err != nil {
					t.Errorf("%s against the oracle: %v", set, err)
				}
				for threads := 1; threads <= 2 && !testing.Short(); threads++ {
					if err := outcome(t, c, set, threads).Equal(divided); err != nil {
						t.Errorf("%s on %d threads against 13: %v", set, threads, err)
					}
				}
			}
		})
	}
}

func outcome(t *testing.T, c parity.Case, set string, threads int) parity.Outcome {
	t.Helper()
	device, err := NewWith(set)
	if err != nil {
		t.Fatal(err)
	}
	device.SetThreads(threads)
	got, err := c.Run(device)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// A GPU is checked against the quick cases.
func TestTheQuickCasesRunEveryOperation(t *testing.T) {
	device, err := New()
	if err != nil {
		t.Fatal(err)
	}
	ran := map[string]bool{}
	device.SetTracer(func(operation string, _ any, _ time.Duration) { ran[operation] = true })
	for _, c := range parity.Cases() {
		if !c.Quick {
			continue
		}
		if _, err := c.Run(device); err != nil {
			t.Fatal(err)
		}
	}
	for _, operation := range compute.Operations {
		if !ran[operation] {
			t.Errorf("package parity has no quick case for %s", operation)
		}
	}
}

func TestUnknownInstructionSetIsNamed(t *testing.T) {
	t.Setenv("MGVISION_ISA", "mmx")
	if _, err := New(); err == nil || !strings.Contains(err.Error(), `"mmx"`) {
		t.Fatalf("got %v", err)
	}
}

func TestAllocationFailureIsAnError(t *testing.T) {
	var m memory
	if _, err := m.Alloc(1 << 60); err == nil || !strings.Contains(err.Error(), "out of memory") {
		t.Fatalf("got %v", err)
	}
}
