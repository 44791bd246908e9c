package clips

import (
	"bytes"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/clipfile"
)

// maxBacklog is the bytes of a camera's past that are kept, whatever its before is.
const maxBacklog = 64 << 20

// frame is one of video.
type frame struct {
	clipfile.Sample
	arrived time.Time
}

// parser reads the packets of one stream.
type parser struct {
	video         codecs.Codec // as of the last key frame
	vps, sps, pps []byte
	hasIDR        bool
	sound         *codecs.MPEG4Audio
	soundConfig   []byte
}

// parseVideo also reports whether the frame's format differs from that of the frame before.
func (p *parser) parseVideo(packet media.Packet) (f frame, changed bool, err error) {
	var units h264.AnnexB
	if err := units.Unmarshal(packet.Data); err != nil {
		return f, false, err
	}
	before := p.sps
	for _, unit := range units {
		avc, hevc := h264.NALUType(unit[0]&0x1f), h265.NALUType(unit[0]>>1&0x3f)
		switch isAVC := packet.Codec == media.H264; {
		case isAVC && avc == h264.NALUTypeSPS, !isAVC && hevc == h265.NALUType_SPS_NUT:
			p.sps = bytes.Clone(unit)
		case isAVC && avc == h264.NALUTypePPS, !isAVC && hevc == h265.NALUType_PPS_NUT:
			p.pps = bytes.Clone(unit)
		case !isAVC && hevc == h265.NALUType_VPS_NUT:
			p.vps = bytes.Clone(unit)
		}
	}
	f = frame{clipfile.Sample{Time: packet.Time}, packet.Arrived}
	if packet.Codec == media.H265 {
		f.Key, p.video = h265.IsRandomAccess(units) && p.vps != nil, &codecs.H265{VPS: p.vps, SPS: p.sps, PPS: p.pps}
	} else {
		// Frames after a plain I frame may need those before it, but some encoders send nothing better.
		idr := h264.IsRandomAccess(units)
		p.hasIDR = p.hasIDR || idr
		f.Key, p.video = idr || packet.Key && !p.hasIDR, &codecs.H264{SPS: p.sps, PPS: p.pps}
	}
	f.Key = f.Key && p.sps != nil && p.pps != nil
	f.Data, err = h264.AVCC(units).Marshal()
	return f, !bytes.Equal(before, p.sps), err
}

// parseSound reports whether the packet's format differs from that of the one before.
func (p *parser) parseSound(packet media.Packet) (changed bool) {
	if bytes.Equal(packet.Config, p.soundConfig) {
		return false
	}
	changed, p.soundConfig, p.sound = p.sound != nil, packet.Config, &codecs.MPEG4Audio{}
	if p.sound.Config.Unmarshal(packet.Config) != nil {
		p.sound = nil
	}
	return changed
}

// backlog is the latest frames, from a key frame on, and their sound.
type backlog struct {
	frames []frame
	sound  []clipfile.Sample
	bytes  int
}

// add keeps what a clip that starts at since would need.
func (b *backlog) add(f frame, since time.Time) {
	if len(b.frames) == 0 && !f.Key {
		return
	}
	b.frames, b.bytes = append(b.frames, f), b.bytes+len(f.Data)
	for len(b.frames) > 0 {
		next := 1 + slices.IndexFunc(b.frames[1:], func(f frame) bool { return f.Key })
		if b.bytes <= maxBacklog && (next == 0 || b.frames[next].arrived.After(since)) {
			start := b.frames[0].Time
			b.sound = slices.DeleteFunc(b.sound, func(s clipfile.Sample) bool { return s.Time < start })
			return
		}
		if next == 0 {
			next = len(b.frames)
		}
		for _, old := range b.frames[:next] {
			b.bytes -= len(old.Data)
		}
		b.frames = slices.Delete(b.frames, 0, next)
	}
}

// maxSound is six minutes of frames at 48 kHz. It bounds sound whose picture is missing, or has another clock.
const maxSound = 17000

func appendSound(all []clipfile.Sample, s clipfile.Sample) []clipfile.Sample {
	return append(all[max(len(all)+1-maxSound, 0):], s)
}
