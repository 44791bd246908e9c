package cpu

// #include "kernels.h"
import "C"

import features "golang.org/x/sys/cpu"

func supported() []instructionSet {
	x86 := &features.X86
	var sets []instructionSet
	if x86.HasAVX2 && x86.HasFMA && x86.HasBMI2 {
		if x86.HasAVX512F && x86.HasAVX512BW && x86.HasAVX512DQ && x86.HasAVX512VL {
			sets = append(sets, instructionSet{"avx512", &C.kernels_avx512})
		}
		sets = append(sets, instructionSet{"avx2", &C.kernels_avx2})
	}
	return append(sets, instructionSet{"sse2", &C.kernels_sse2})
}
