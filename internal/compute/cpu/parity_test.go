package cpu

import (
	"reflect"
	"strings"
	"testing"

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

func TestJobsMirrorTheirCStructs(t *testing.T) {
	for _, pair := range mirrors {
		job := reflect.TypeOf(pair[0])
		sameLayout(t, job.Name(), job, reflect.TypeOf(pair[1]))
		if job.Size() > reflect.TypeOf(Device{}.job).Size() {
			t.Errorf("%s does not fit the device's job buffer", job.Name())
		}
	}
}

func sameLayout(t *testing.T, path string, inGo, inC reflect.Type) {
	t.Helper()
	floats := func(k reflect.Kind) bool { return k == reflect.Float32 || k == reflect.Float64 }
	if inGo.Size() != inC.Size() || floats(inGo.Kind()) != floats(inC.Kind()) {
		t.Fatalf("%s is %v of %d bytes in Go, %v of %d in C", path, inGo.Kind(), inGo.Size(), inC.Kind(), inC.Size())
	}
	switch inGo.Kind() {
	case reflect.Array:
		sameLayout(t, path+"[]", inGo.Elem(), inC.Elem())
	case reflect.Struct:
		for field := range inGo.Fields() {
			twin, ok := inC.FieldByNameFunc(func(name string) bool {
				return strings.EqualFold(strings.ReplaceAll(name, "_", ""), field.Name)
			})
			if !ok || twin.Offset != field.Offset {
				t.Fatalf("%s.%s has no C field at offset %d", path, field.Name, field.Offset)
			}
			sameLayout(t, path+"."+field.Name, field.Type, twin.Type)
		}
	default:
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
