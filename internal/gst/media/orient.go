package media

import (
	"iter"
	"slices"
	"strings"

	"github.com/go-gst/go-gst/gst"
)

// turns maps an image-orientation tag to videoflip's video-direction.
var turns = map[string]string{
	"rotate-90": "90r", "rotate-180": "180", "rotate-270": "90l",
	"flip-rotate-0": "horiz", "flip-rotate-90": "ul-lr", "flip-rotate-180": "vert", "flip-rotate-270": "ur-ll",
}

// orientationOf returns the image-orientation tag that has reached pad, or "".
func orientationOf(pad *gst.Pad) string {
	for tags := range tagsOf(pad) {
		if orientation, ok := tags.GetString(gst.TagImageOrientation); ok {
			return orientation
		}
	}
	return ""
}

// tagsOf returns the lists of tags that have reached pad.
func tagsOf(pad *gst.Pad) iter.Seq[*gst.TagList] {
	return func(yield func(*gst.TagList) bool) {
		for i := uint(0); ; i++ {
			if event := pad.GetStickyEvent(gst.EventTypeTag, i); event == nil || !yield(event.ParseTag()) {
				return
			}
		}
	}
}

// upright returns the elements that correct the caps and turn frames as a phone's tag asks, and
// what the frames are afterwards. Turning the pixels works in every container,
// which the tag does not.
func upright(info VideoInfo, orientation string) ([]Element, VideoInfo) {
	direction, ok := turns[orientation]
	if !ok {
		return info.correct(), info
	}
	if strings.HasSuffix(orientation, "-90") || strings.HasSuffix(orientation, "-270") {
		info.Width, info.Height = info.Height, info.Width
		info.PixelShape = Ratio{info.PixelShape.Den, info.PixelShape.Num}
	}
	turn := slices.Concat(info.correct(), info.toHost(), []Element{element("videoconvert"), element("videoflip", "video-direction", direction)})
	info.onGPU = false
	return turn, info
}

// dropStaleTags keeps from the output what was true of the input alone: the
// video's codec and bit rate, and a turn that has been applied.
func dropStaleTags(pad *gst.Pad) {
	pad.AddProbe(gst.PadProbeTypeEventDownstream, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		if event := info.GetEvent(); event.Type() == gst.EventTypeTag {
			if tags := event.ParseTag(); tags.GetScope() == gst.TagScopeStream || tags.GetTagSize(string(gst.TagImageOrientation)) > 0 {
				return gst.PadProbeDrop
			}
		}
		return gst.PadProbeOK
	})
}
