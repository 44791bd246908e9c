package cpu

// #include "kernels.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// memory is host memory outside Go's heap, where running out is an error instead of a crash.
type memory struct {
	sizes map[compute.Addr]int
}

// Alloc implements compute.Memory.
func (m *memory) Alloc(size int) (compute.Addr, error) {
	size = max(size, 1)
	block, err := C.allocate_block(C.size_t(size))
	if block == nil {
		return 0, fmt.Errorf("out of memory: %d bytes: %w", size, err)
	}
	if m.sizes == nil {
		m.sizes = map[compute.Addr]int{}
	}
	m.sizes[compute.Addr(block)] = size
	return compute.Addr(block), nil
}

// Free implements compute.Memory.
func (m *memory) Free(addr compute.Addr) {
	if size, ok := m.sizes[addr]; ok {
		C.free_block(addr.Pointer(), C.size_t(size))
		delete(m.sizes, addr)
	}
}

// Upload implements compute.Memory.
func (m *memory) Upload(dst compute.Addr, src []byte) {
	copy(unsafe.Slice((*byte)(dst.Pointer()), len(src)), src)
}

// Download implements compute.Memory.
func (m *memory) Download(dst []byte, src compute.Addr) {
	copy(dst, unsafe.Slice((*byte)(src.Pointer()), len(dst)))
}
