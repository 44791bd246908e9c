//go:build cuda

package cuda

import (
	"unsafe"

	"github.com/mgvision/mgvision/cuda/internal/driver"
	"github.com/mgvision/mgvision/internal/compute"
)

// staging is pinned host memory that every copy passes through. It is handed out in order and taken
// back at each wait, so a stream of like frames allocates only for its first.
type staging struct {
	blocks       [][]byte
	block, taken int // the next free byte
	total        int // taken since the last wait
	downloads    []pendingDownload
}

// pendingDownload is rows that a download leaves in pinned memory, and where the host wants them.
type pendingDownload struct {
	to, from                          []byte
	toStride, fromStride, bytes, rows int
}

const (
	minBlock = 256 << 10
	// A large upload or download goes in pieces, with a wait whenever that much is pinned.
	largestPiece = 16 << 20
)

// pinned returns that many bytes, valid until the next wait, or nil if the device has failed.
func (d *device) pinned(size int) []byte {
	s := &d.staging
	for ; s.block < len(s.blocks) && s.taken+size > len(s.blocks[s.block]); s.block++ {
		s.taken = 0
	}
	if s.block == len(s.blocks) {
		block, err := d.context.AllocPinned(max(size, minBlock))
		if d.note(err); err != nil {
			return nil
		}
		d.work.Allocations++
		s.blocks = append(s.blocks, block)
	}
	piece := s.blocks[s.block][s.taken:][:size]
	s.taken += compute.RoundUp(size, 64)
	s.total += size
	return piece
}

// finishDownloads follows a wait: it delivers the downloads if they can be trusted, and takes all memory back.
func (s *staging) finishDownloads(deliver bool) {
	if deliver {
		for _, a := range s.downloads {
			copyRows(a.to, a.toStride, a.from, a.fromStride, a.bytes, a.rows)
		}
	}
	clear(s.downloads)
	s.downloads, s.block, s.taken, s.total = s.downloads[:0], 0, 0, 0
}

func (s *staging) free(context driver.Context) {
	for _, block := range s.blocks {
		context.FreePinned(block)
	}
	s.blocks = nil
}

func copyRows(to []byte, toStride int, from []byte, fromStride, bytes, rows int) {
	for y := range rows {
		copy(to[y*toStride:][:bytes], from[y*fromStride:])
	}
}

// send queues the upload of size bytes, which fill writes to pinned memory.
func (d *device) send(dst compute.Addr, size int, fill func(pinned []byte)) {
	if !d.ready() {
		return
	}
	if pinned := d.pinned(size); pinned != nil {
		fill(pinned)
		d.work.BytesUp += size
		d.note(d.stream.Upload(uintptr(dst), pinned))
	}
}

// fetch queues the download of some rows, which the next wait delivers.
func (d *device) fetch(a pendingDownload, src compute.Addr) {
	if !d.ready() {
		return
	}
	if a.from = d.pinned((a.rows-1)*a.fromStride + a.bytes); a.from != nil {
		d.staging.downloads = append(d.staging.downloads, a)
		d.work.BytesDown += len(a.from)
		d.note(d.stream.Download(a.from, uintptr(src)))
	}
}

// inPieces calls move for each piece of a copy of that size.
func (d *device) inPieces(size int, move func(from, to int)) {
	for at := 0; at < size; at += largestPiece {
		end := min(at+largestPiece, size)
		if end-at > minBlock && d.staging.total >= largestPiece {
			_ = d.Wait() // the next Wait repeats a failure
		}
		move(at, end)
	}
}

func (d *device) Upload(dst compute.Addr, src []byte) {
	d.inPieces(len(src), func(from, to int) {
		d.send(dst.Add(from), to-from, func(pinned []byte) { copy(pinned, src[from:to]) })
	})
}

func (d *device) Download(dst []byte, src compute.Addr) {
	d.inPieces(len(dst), func(from, to int) {
		d.fetch(pendingDownload{to: dst[from:to], bytes: to - from, rows: 1}, src.Add(from))
	})
}

func (d *device) UploadFrame(dst, src *compute.Frame, planes int) {
	for plane := range planes {
		to, from := dst.Bytes(plane), src.Bytes(plane)
		d.send(to.Addr, extent(to), func(pinned []byte) {
			copyRows(pinned, to.Stride, onHost(from), from.Stride, from.Width, from.Height)
		})
	}
}

func (d *device) DownloadFrame(dst, src *compute.Frame) {
	for plane := range src.Format.Planes() {
		to, from := dst.Bytes(plane), src.Bytes(plane)
		d.fetch(pendingDownload{to: onHost(to), toStride: to.Stride, fromStride: from.Stride, bytes: to.Width, rows: to.Height}, from.Addr)
	}
}

// extent returns the bytes from the first of a plane of plain bytes to its last.
func extent(p compute.Plane) int { return (p.Height-1)*p.Stride + p.Width }

func onHost(p compute.Plane) []byte { return unsafe.Slice((*byte)(p.Addr.Pointer()), extent(p)) }
