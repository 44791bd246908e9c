package media

/*
#include <gst/gst.h>

typedef struct {
	GstClockTime usual_duration;
	GstClockTime previous; // the last timestamp that was new
	GstClockTime next;     // the end of the last frame
} Stamps;

static GstPadProbeReturn restamp(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
	Stamps *stamps = data;
	GstBuffer *buffer = info->data;
	if (GST_BUFFER_PTS_IS_VALID(buffer) && GST_BUFFER_PTS(buffer) != stamps->previous) {
		stamps->previous = stamps->next = GST_BUFFER_PTS(buffer);
	} else {
		info->data = buffer = gst_buffer_make_writable(buffer);
		GST_BUFFER_PTS(buffer) = stamps->next;
	}
	stamps->next += GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : stamps->usual_duration;
	return GST_PAD_PROBE_OK;
}

static void add_restamp(void *pad, int rate_num, int rate_den) {
	Stamps *stamps = g_new(Stamps, 1);
	*stamps = (Stamps){gst_util_uint64_scale_int(GST_SECOND, rate_den, rate_num), GST_CLOCK_TIME_NONE, 0};
	gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, restamp, stamps, g_free);
}
*/
import "C"

import (
	"runtime"
	"time"

	"github.com/go-gst/go-gst/gst"
)

// advanceTimestamps gives a frame that has no timestamp, or the same one as
// the frame before, the time at which that frame ends. A muxer would keep
// only one of the frames that share a time.
// The probe is in C because go-gst's probes cannot replace a shared buffer.
func advanceTimestamps(pad *gst.Pad, rate Ratio) {
	rate = rate.orDefault()
	C.add_restamp(pad.Unsafe(), C.int(rate.Num), C.int(rate.Den))
	runtime.KeepAlive(pad)
}

// span is from the start of the first frame to the end of the last. Read it once the pipeline has stopped.
type span struct{ start, end time.Duration }

func (s *span) follow(pad *gst.Pad) {
	pad.AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		buffer := info.GetBuffer()
		if at := time.Duration(buffer.PresentationTimestamp()); at >= 0 {
			if s.end == 0 || at < s.start {
				s.start = at
			}
			s.end = max(s.end, at+max(time.Duration(buffer.Duration()), time.Millisecond))
		}
		return gst.PadProbeOK
	})
}
