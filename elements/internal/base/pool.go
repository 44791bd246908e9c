package base

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// ResultPool is a pool for large results, which a device writes and a meta then carries downstream. On a
// GPU they stay there until they are mapped. That may happen on any thread, and after the element
// has stopped or failed, so the pool has devices of its own, which last until the last block is back.
type ResultPool struct {
	sizes []int // of each kind of block

	lock    sync.Mutex
	idle    [][]*Block // by kind
	demand  []demand
	inUse   int
	closed  bool
	failure error // of a download

	devices    sync.Mutex // apart from lock, so that a download does not hold up the stream
	home, host *Device    // the same on the CPU
}

// Block is a gstbridge.PooledBuffer. Its bytes are zero when it is new, and are not cleared again.
type Block struct {
	pool *ResultPool
	kind int
	Addr compute.Addr // on the device

	mirror  compute.Addr // on the host, from the first Map of a block on a GPU
	fetched bool
}

// demand counts the blocks of a kind that have lain idle all through the last acquisitions.
type demand struct{ acquired, minIdle int }

// trimEvery is the acquisitions after which such blocks are freed: a few seconds of video, so that
// a queue that fills and empties does not allocate each time.
const trimEvery = 128

// GPUReserve is the blocks of each kind that a GPU starts with, since allocating there stalls every stream.
const GPUReserve = 4

// NewResultPool returns a pool of blocks of those sizes, for that device to write.
func NewResultPool(writer *Device, sizes ...int) (*ResultPool, error) {
	host, err := openCPU()
	if err != nil {
		return nil, err
	}
	p := &ResultPool{sizes: sizes, idle: make([][]*Block, len(sizes)), demand: make([]demand, len(sizes)), home: host, host: host}
	if writer.CUDA == nil {
		return p, nil
	}
	if p.home, err = OpenGPU(writer.context, writer.CUDA.GPU().ID); err != nil {
		return nil, err
	}
	for i := range GPUReserve * len(sizes) {
		b, err := p.allocate(i % len(sizes))
		if err != nil {
			p.Close()
			return nil, err
		}
		p.idle[b.kind] = append(p.idle[b.kind], b)
	}
	return p, nil
}

func (p *ResultPool) allocate(kind int) (*Block, error) {
	p.devices.Lock()
	defer p.devices.Unlock()
	addr, err := p.home.Alloc(p.sizes[kind])
	if err == nil {
		err = p.home.Wait() // the zeroing must end before another stream writes
	}
	return &Block{pool: p, kind: kind, Addr: addr}, err
}

// Acquire returns a block, which is a new one only if all the others are still downstream.
func (p *ResultPool) Acquire(kind int) (b *Block, err error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.failure != nil {
		return nil, p.failure
	}
	if last := len(p.idle[kind]) - 1; last >= 0 {
		b, p.idle[kind] = p.idle[kind][last], p.idle[kind][:last]
	} else if b, err = p.allocate(kind); err != nil {
		return nil, fmt.Errorf("%w; downstream holds the results of %d frames", err, p.inUse/len(p.sizes))
	}
	b.fetched = false
	p.inUse++
	p.trim(kind)
	return b, nil
}

// trim frees what a burst has left behind.
func (p *ResultPool) trim(kind int) {
	d := &p.demand[kind]
	d.minIdle = min(d.minIdle, len(p.idle[kind]))
	if d.acquired++; d.acquired < trimEvery {
		return
	}
	if surplus := d.minIdle - GPUReserve; surplus > 0 {
		p.free(p.idle[kind][:surplus])
		p.idle[kind] = slices.Delete(p.idle[kind], 0, surplus)
	}
	*d = demand{minIdle: len(p.idle[kind])}
}

func (p *ResultPool) free(blocks []*Block) {
	p.devices.Lock()
	defer p.devices.Unlock()
	for _, b := range blocks {
		p.home.Free(b.Addr)
		p.host.Free(b.mirror)
	}
}

// Close ends the pool. Blocks that are out stay valid until they come back.
func (p *ResultPool) Close() {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.closed = true
	p.releaseIdle()
}

func (p *ResultPool) releaseIdle() {
	for kind, blocks := range p.idle {
		p.free(blocks)
		p.idle[kind] = nil
	}
	if p.inUse == 0 {
		p.home.Close()
	}
}

// Return implements gstbridge.PooledBuffer.
func (b *Block) Return() {
	p := b.pool
	p.lock.Lock()
	defer p.lock.Unlock()
	p.idle[b.kind] = append(p.idle[b.kind], b)
	if p.inUse--; p.closed {
		p.releaseIdle()
	}
}

// Map implements gstbridge.PooledBuffer.
func (b *Block) Map() (unsafe.Pointer, error) {
	p := b.pool
	if p.home == p.host {
		return b.Addr.Pointer(), nil
	}
	if err := b.fetch(); err != nil {
		p.lock.Lock()
		defer p.lock.Unlock()
		p.failure = fmt.Errorf("cannot download a meta's buffer: %w", err) // the next frame reports it
		return nil, p.failure
	}
	return b.mirror.Pointer(), nil
}

func (b *Block) fetch() (err error) {
	p, size := b.pool, b.pool.sizes[b.kind]
	p.devices.Lock()
	defer p.devices.Unlock()
	if b.fetched {
		return nil
	}
	if b.mirror == 0 {
		if b.mirror, err = p.host.Alloc(size); err != nil {
			return err
		}
	}
	p.home.Download(unsafe.Slice((*byte)(b.mirror.Pointer()), size), b.Addr)
	err = p.home.Wait()
	b.fetched = err == nil
	return err
}
