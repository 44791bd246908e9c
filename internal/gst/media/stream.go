package media

import (
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-gst/go-glib/glib"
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

// number returns the track's number in an MP4 or Matroska file, with which the demuxer ends its id.
func (s *stream) number() int {
	id := s.pad.GetStreamID()
	digits, _, _ := strings.Cut(id[strings.LastIndex(id, "/")+1:], ":")
	number, _ := strconv.Atoi(digits) // no track has the number 0
	return number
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

// newPads holds each pad that an element adds, until the goroutine that polls has a branch for it.
type newPads struct {
	element  *gst.Element
	handlers []glib.SignalHandle

	lock  sync.Mutex
	held  map[string]bool // by name
	added []*stream
}

func (n *newPads) hold(element *gst.Element, failures firstError) error {
	n.element, n.held = element, map[string]bool{}
	return n.connect("pad-added", func() {
		n.lock.Lock()
		defer n.lock.Unlock()
		pads, err := element.GetSrcPads()
		if err != nil {
			failures.report(err)
		}
		for _, pad := range pads {
			if name := pad.GetName(); !n.held[name] {
				n.held[name], n.added = true, append(n.added, hold(pad))
			}
		}
	})
}

// connect uses the object's Connect, since the element's writes its type to an unguarded global table.
func (n *newPads) connect(signal string, handler func()) error {
	handle, err := n.element.Object.Connect(signal, handler)
	if err == nil {
		n.handlers = append(n.handlers, handle)
	}
	return err
}

// take returns the pads that were added since the last call.
func (n *newPads) take() []*stream {
	n.lock.Lock()
	defer n.lock.Unlock()
	added := n.added
	n.added = nil
	return added
}

// release disconnects the handlers, which would keep the pipeline alive.
func (n *newPads) release() {
	for _, handle := range n.handlers {
		n.element.HandlerDisconnect(handle)
	}
	n.handlers = nil
}
