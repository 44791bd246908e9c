package media

import (
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/go-gst/go-gst/gst"
)

// stream is one output of the decoder, held at its first buffer.
type stream struct {
	pad     *gst.Pad
	probe   uint64
	arrived *atomic.Bool // its first buffer, or its end
	branch  *gst.Pad     // where it goes; nil if nowhere
}

func (s *stream) caps() *gst.Caps {
	if s.pad.HasCurrentCaps() {
		return s.pad.GetCurrentCaps()
	}
	return s.pad.QueryCaps(nil)
}

// kind returns "video", "audio" or some other first half of a media type.
func (s *stream) kind() string {
	kind, _, _ := strings.Cut(mediaType(s.caps()), "/")
	return kind
}

func mediaType(caps *gst.Caps) string {
	if caps == nil || caps.GetSize() == 0 {
		return ""
	}
	defer runtime.KeepAlive(caps)
	return caps.GetStructureAt(0).Name()
}

// hold blocks a pad at its first buffer, by when its caps and tags are known.
func hold(pad *gst.Pad) *stream {
	arrived := new(atomic.Bool)
	probe := pad.AddProbe(gst.PadProbeTypeBlockDownstream, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		if info.Type()&gst.PadProbeTypeEventDownstream != 0 && info.GetEvent().Type() != gst.EventTypeEOS {
			return gst.PadProbePass
		}
		arrived.Store(true)
		return gst.PadProbeOK
	})
	return &stream{pad: pad, probe: probe, arrived: arrived}
}
