package cpu

// #include "kernels.h"
import "C"

import (
	"fmt"
	"os"
	"strings"
)

// instructionSet is one build of the kernels.
type instructionSet struct {
	name    string
	kernels *C.Kernels
}

// InstructionSets returns the instruction sets that this processor runs, the fastest first.
func InstructionSets() []string {
	var names []string
	for _, set := range supported() {
		names = append(names, set.name)
	}
	return names
}

// InstructionSet returns the instruction set that New uses: the one that MGVISION_ISA names, or
// else the fastest.
func InstructionSet() string {
	if name := os.Getenv("MGVISION_ISA"); name != "" {
		return name
	}
	return supported()[0].name
}

func kernelsFor(name string) (*C.Kernels, error) {
	for _, set := range supported() {
		if set.name == name {
			return set.kernels, nil
		}
	}
	return nil, fmt.Errorf("this processor has no instruction set %q; set MGVISION_ISA to one of %s, or unset it",
		name, strings.Join(InstructionSets(), ", "))
}
