package base

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// ResultPool is a pool for large results, which a device writes and a meta then carries downstream. On a
// GPU they stay there until they are mapped. That may happen on any thread, and after the element
// has stopped or failed, so the ResultPool has devices of its own, which last until the last block is back.
type ResultPool struct {
	sizes []int // of each kind of block

	lock    sync.Mutex
	idle    [][]*Block // by kind
	inUse   int
	closed  bool
	failure error // of a download

	devices    sync.Mutex // apart from lock, so that a download does not hold up the stream
	home, host *Device    // the same on the CPU
}

// Block is a gstbridge.PooledBuffer. Its bytes are zero when it is new, and are not cleared again.
type Block struct {
	ResultPool *ResultPool
	kind       int
	Addr       compute.Addr // on the device

	mirror  compute.Addr // on the host, from the first Map of a block on a GPU
	fetched bool
}

// GPUReserve is the blocks of each kind that a GPU starts with, since allocating there stalls every stream.
const GPUReserve = 4

// NewResultPool returns a pool of blocks of those sizes, for that device to write.
func NewResultPool(writer *Device, sizes ...int) (*ResultPool, error) {
	host, err := openCPU()
	if err != nil {
		return nil, err
	}
	l := &ResultPool{sizes: sizes, idle: make([][]*Block, len(sizes)), home: host, host: host}
	if writer.CUDA == nil {
		return l, nil
	}
	if l.home, err = OpenGPU(writer.context, writer.CUDA.GPU().ID); err != nil {
		return nil, err
	}
	for i := range GPUReserve * len(sizes) {
		b, err := l.allocate(i % len(sizes))
		if err != nil {
			l.Close()
			return nil, err
		}
		l.idle[b.kind] = append(l.idle[b.kind], b)
	}
	return l, nil
}

func (l *ResultPool) allocate(kind int) (*Block, error) {
	l.devices.Lock()
	defer l.devices.Unlock()
	addr, err := l.home.Alloc(l.sizes[kind])
	if err == nil {
		err = l.home.Wait() // the zeroing must end before another stream writes
	}
	return &Block{ResultPool: l, kind: kind, Addr: addr}, err
}

// Acquire returns a block, which is a new one only if all the others are still downstream.
func (l *ResultPool) Acquire(kind int) (b *Block, err error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.failure != nil {
		return nil, l.failure
	}
	if last := len(l.idle[kind]) - 1; last >= 0 {
		b, l.idle[kind] = l.idle[kind][last], l.idle[kind][:last]
	} else if b, err = l.allocate(kind); err != nil {
		return nil, fmt.Errorf("%w; downstream holds the results of %d frames", err, l.inUse/len(l.sizes))
	}
	b.fetched = false
	l.inUse++
	return b, nil
}

// Close ends the pool. Blocks that are out stay valid until they come back.
func (l *ResultPool) Close() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.closed = true
	l.releaseIdle()
}

func (l *ResultPool) releaseIdle() {
	l.devices.Lock()
	defer l.devices.Unlock()
	for kind, blocks := range l.idle {
		for _, b := range blocks {
			l.home.Free(b.Addr)
			l.host.Free(b.mirror)
		}
		l.idle[kind] = nil
	}
	if l.inUse == 0 {
		l.home.Close()
	}
}

// Return implements gstbridge.PooledBuffer.
func (b *Block) Return() {
	l := b.ResultPool
	l.lock.Lock()
	defer l.lock.Unlock()
	l.idle[b.kind] = append(l.idle[b.kind], b)
	if l.inUse--; l.closed {
		l.releaseIdle()
	}
}

// Map implements gstbridge.PooledBuffer.
func (b *Block) Map() (unsafe.Pointer, error) {
	l := b.ResultPool
	if l.home == l.host {
		return b.Addr.Pointer(), nil
	}
	if err := b.fetch(); err != nil {
		l.lock.Lock()
		defer l.lock.Unlock()
		l.failure = fmt.Errorf("cannot download a meta's buffer: %w", err) // the next frame reports it
		return nil, l.failure
	}
	return b.mirror.Pointer(), nil
}

func (b *Block) fetch() (err error) {
	l, size := b.ResultPool, b.ResultPool.sizes[b.kind]
	l.devices.Lock()
	defer l.devices.Unlock()
	if b.fetched {
		return nil
	}
	if b.mirror == 0 {
		if b.mirror, err = l.host.Alloc(size); err != nil {
			return err
		}
	}
	l.home.Download(unsafe.Slice((*byte)(b.mirror.Pointer()), size), b.Addr)
	err = l.home.Wait()
	b.fetched = err == nil
	return err
}
