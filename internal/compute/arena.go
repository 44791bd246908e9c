package compute

// Arena owns a method's memory on one device. After an allocation fails it hands out only absent
// planes, so that a set-up can make all its requests and check Err once.
type Arena struct {
	memory Memory
	blocks []Addr
	err    error
}

// NewArena returns an empty arena on that device.
func NewArena(memory Memory) *Arena { return &Arena{memory: memory} }

// Bytes allocates zeroed bytes.
func (a *Arena) Bytes(size int) Addr {
	if a.err != nil {
		return 0
	}
	addr, err := a.memory.Alloc(size)
	if err != nil {
		a.err = err
		return 0
	}
	a.blocks = append(a.blocks, addr)
	return addr
}

// Plane allocates a zeroed Float32 plane.
func (a *Arena) Plane(size Size) Plane {
	const line = 128
	// An odd number of cache lines keeps the rows of a column out of each other's cache sets.
	stride := (CeilDiv(4*size.Width, line) | 1) * line
	return Plane{Addr: a.Bytes(stride * size.Height), Stride: stride, Encoding: Float32, Step: 4}.Cut(size)
}

// Packed allocates a zeroed Float32 plane with no padding, which can be downloaded whole.
func (a *Arena) Packed(size Size) Plane {
	return Plane{Addr: a.Bytes(4 * size.Area()), Stride: 4 * size.Width, Encoding: Float32, Step: 4}.Cut(size)
}

// Codes allocates a zeroed Uint8 plane.
func (a *Arena) Codes(size Size) Plane {
	plane := a.Plane(Size{CeilDiv(size.Width, 4), size.Height}).Cut(size)
	plane.Encoding, plane.Step, plane.Max = Uint8, 1, 255
	return plane
}

// Need allocates *plane with that size unless it is already there.
func (a *Arena) Need(plane *Plane, size Size) {
	if plane.Absent() {
		*plane = a.Plane(size)
	}
}

// Frame allocates a zeroed frame.
func (a *Arena) Frame(format *Format, size Size) Frame {
	const align = 128
	_, bytes := LayOut(format, size, 0, align)
	frame, _ := LayOut(format, size, a.Bytes(bytes), align)
	return frame
}

// Err returns the first allocation failure.
func (a *Arena) Err() error { return a.err }

// Release frees everything and leaves the arena as new.
func (a *Arena) Release() {
	for _, addr := range a.blocks {
		a.memory.Free(addr)
	}
	a.blocks, a.err = a.blocks[:0], nil
}

// Scratch is one block of a device's memory that grows to what is asked of it.
type Scratch struct {
	memory Memory
	addr   Addr
	size   int
}

// NewScratch returns an empty one on that device.
func NewScratch(memory Memory) Scratch { return Scratch{memory: memory} }

// Reserve returns room for that many bytes. What it held is lost if it has to grow.
func (s *Scratch) Reserve(size int) (addr Addr, err error) {
	if size > s.size {
		s.Release()
		if addr, err = s.memory.Alloc(size); err != nil {
			return 0, err
		}
		s.addr, s.size = addr, size
	}
	return s.addr, nil
}

// Release frees the block.
func (s *Scratch) Release() {
	if s.size > 0 {
		s.memory.Free(s.addr)
	}
	s.addr, s.size = 0, 0
}
