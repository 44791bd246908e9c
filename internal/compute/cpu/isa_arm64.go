package cpu

// #include "kernels.h"
import "C"

func supported() []instructionSet { return []instructionSet{{"neon", &C.kernels_neon}} }
