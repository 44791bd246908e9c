package elements

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// resultPool is a pool for large results, which a device writes and a meta then carries downstream. On a
// GPU they stay there until they are mapped. That may happen on any thread, and after the element
// has stopped or failed, so the resultPool has devices of its own, which last until the last block is back.
type resultPool struct {
	sizes []int // of each kind of block

	lock    sync.Mutex
	idle    [][]*block // by kind
	inUse   int
	closed  bool
	failure error // of a download

	devices    sync.Mutex // apart from lock, so that a download does not hold up the stream
	home, host *device    // the same on the CPU
}

// block is a gstbridge.PooledBuffer. Its bytes are zero when it is new, and are not cleared again.
type block struct {
	resultPool *resultPool
	kind       int
	addr       compute.Addr // on the device

	mirror  compute.Addr // on the host, from the first Map of a block on a GPU
	fetched bool
}

// gpuReserve is the blocks of each kind that a GPU starts with, since allocating there stalls every stream.
const gpuReserve = 4

// newResultPool returns a pool of blocks of those sizes, for that device to write.
func newResultPool(writer *device, sizes ...int) (*resultPool, error) {
	host, err := openCPU()
	if err != nil {
		return nil, err
	}
	l := &resultPool{sizes: sizes, idle: make([][]*block, len(sizes)), home: host, host: host}
	if writer.gpu == nil {
		return l, nil
	}
	if l.home, err = openGPU(writer.context, writer.gpu.GPU().ID); err != nil {
		return nil, err
	}
	for i := range gpuReserve * len(sizes) {
		b, err := l.allocate(i % len(sizes))
		if err != nil {
			l.close()
			return nil, err
		}
		l.idle[b.kind] = append(l.idle[b.kind], b)
	}
	return l, nil
}

func (l *resultPool) allocate(kind int) (*block, error) {
	l.devices.Lock()
	defer l.devices.Unlock()
	addr, err := l.home.Alloc(l.sizes[kind])
	if err == nil {
		err = l.home.Wait() // the zeroing must end before another stream writes
	}
	return &block{resultPool: l, kind: kind, addr: addr}, err
}

// acquire returns a block, which is a new one only if all the others are still downstream.
func (l *resultPool) acquire(kind int) (b *block, err error) {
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

// close ends the pool. Blocks that are out stay valid until they come back.
func (l *resultPool) close() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.closed = true
	l.releaseIdle()
}

func (l *resultPool) releaseIdle() {
	l.devices.Lock()
	defer l.devices.Unlock()
	for kind, blocks := range l.idle {
		for _, b := range blocks {
			l.home.Free(b.addr)
			l.host.Free(b.mirror)
		}
		l.idle[kind] = nil
	}
	if l.inUse == 0 {
		l.home.close()
	}
}

func (b *block) Return() {
	l := b.resultPool
	l.lock.Lock()
	defer l.lock.Unlock()
	l.idle[b.kind] = append(l.idle[b.kind], b)
	if l.inUse--; l.closed {
		l.releaseIdle()
	}
}

func (b *block) Map() (unsafe.Pointer, error) {
	l := b.resultPool
	if l.home == l.host {
		return b.addr.Pointer(), nil
	}
	if err := b.fetch(); err != nil {
		l.lock.Lock()
		defer l.lock.Unlock()
		l.failure = fmt.Errorf("cannot download a meta's buffer: %w", err) // the next frame reports it
		return nil, l.failure
	}
	return b.mirror.Pointer(), nil
}

func (b *block) fetch() (err error) {
	l, size := b.resultPool, b.resultPool.sizes[b.kind]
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
	l.home.Download(unsafe.Slice((*byte)(b.mirror.Pointer()), size), b.addr)
	err = l.home.Wait()
	b.fetched = err == nil
	return err
}
