// Package formula holds the arithmetic that the SIMD loops and the CUDA kernels share, as C headers that belong
// to neither device. Each side first defines FORMULA, the type real (a vector of floats, or one float) with a few
// operations on it, the memory types u16, u32 and f32, and memory_at, add_to_bin and replace_bits.
package formula

import "embed"

// Headers are embedded only for Go's build cache, which sees no header outside the package that it compiles. A
// package that imports this one is built again when one changes.
//
//go:embed *.h
var Headers embed.FS
