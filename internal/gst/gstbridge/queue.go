package gstbridge

// #include "bridge.h"
import "C"

// QueuedFilter is a Filter that can work in the queued mode. There Process gets no output buffer, and
// may Hold its input. Next and Render follow in turns, until no output is due.
type QueuedFilter interface {
	Filter
	// Next describes the output that is due, if any. When draining, no input follows.
	Next(draining bool) (next Output, due bool)
	// Render fills the buffer of the output that Next described.
	Render(out Buffer) error
	// Drained follows the last output before the end of the stream, or before new caps, a new segment or a gap.
	Drained()
}

// Output describes a frame that a QueuedFilter is to put out.
type Output struct {
	Source              Buffer // whose metas and flags it takes
	Timestamp, Duration uint64
	Repeat              bool // an earlier output had that source, so captions and the timecode are left out
	Moved               bool // things lie elsewhere than in the source, so metas with places are left out
}

// SetQueued puts a QueuedFilter in the queued mode, from Attach. With changesRate, the two sides' caps
// may differ in their frame rate.
func (e Element) SetQueued(changesRate bool) {
	e.c.queued, e.c.changes_rate = C.TRUE, boolean(changesRate)
}

// SetDelay says how many frames are held back, for latency queries and for upstream's pool.
func (e Element) SetDelay(frames int) { C.mg_set_delay(e.c, C.int(frames)) }

// SetSpeed says how many of the input's seconds make one of the output's, before the stream starts.
func (e Element) SetSpeed(speed float64) { e.c.speed = C.double(speed) }

// OutputTime returns the time of the output that stands for one of the input.
func (e Element) OutputTime(input uint64) uint64 {
	return uint64(C.mg_output_time(e.c, C.GstClockTime(input)))
}

// OutputRate returns the frames a second of the output's caps, as a fraction; n is 0 if they vary.
func (e Element) OutputRate() (n, d int) { return int(e.c.out_fps_n), int(e.c.out_fps_d) }

// Held is an input that stays referenced and mapped.
type Held struct{ mapping *C.GstVideoFrame }

// HoldInput takes over the mapping of MapInput, which then lasts until Release.
func (e Element) HoldInput() Held {
	h := Held{(*C.GstVideoFrame)(C.g_memdup2(C.gconstpointer(&e.c.in), C.sizeof_GstVideoFrame))}
	C.gst_buffer_ref(e.c.in.buffer)
	e.c.in.buffer = nil
	return h
}

// Buffer returns the input's buffer, whose metas must not change.
func (h Held) Buffer() Buffer { return Buffer{h.mapping.buffer} }

// Release gives the buffer back.
func (h Held) Release() {
	buffer := h.mapping.buffer
	C.gst_video_frame_unmap(h.mapping)
	C.gst_buffer_unref(buffer)
	C.g_free(C.gpointer(h.mapping))
}

func (e Element) queue() QueuedFilter { return e.filter().(QueuedFilter) }

//export mgNext
func mgNext(c *C.MgFilter, draining C.gboolean, out *C.MgOutput) C.gboolean {
	e := Element{c}
	return e.guard(internalError, func() error {
		if next, due := e.queue().Next(draining != 0); due {
			*out = C.MgOutput{
				source: next.Source.c, timestamp: C.GstClockTime(next.Timestamp), duration: C.GstClockTime(next.Duration), repeat: boolean(next.Repeat), moved: boolean(next.Moved),
			}
		}
		return nil
	})
}

//export mgRender
func mgRender(c *C.MgFilter, out *C.GstBuffer) C.gboolean {
	e := Element{c}
	return e.guard(streamError, func() error { return e.queue().Render(Buffer{out}) })
}

//export mgDrained
func mgDrained(c *C.MgFilter) {
	e := Element{c}
	e.shield(func() { e.queue().Drained() })
}
