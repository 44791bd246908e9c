package media

import (
	"runtime"
	"strconv"

	"github.com/go-gst/go-gst/gst"
)

// audioCopy is encoded sound that a container takes as it is.
type audioCopy struct {
	caps   string
	parser string // reframes it for the muxer; may be empty
}

// Asking for parsed or framed sound makes the decoder look inside a stream
// before it is judged.
var (
	aac    = audioCopy{"audio/mpeg,mpegversion=4,framed=true,stream-format={raw,adts}", "aacparse"}
	mp3    = audioCopy{"audio/mpeg,mpegversion=1,layer=3,parsed=true", "mpegaudioparse"}
	mp2    = audioCopy{"audio/mpeg,mpegversion=1,layer=2,parsed=true", "mpegaudioparse"}
	ac3    = audioCopy{"audio/x-ac3,framed=true", "ac3parse"}
	eac3   = audioCopy{"audio/x-eac3,framed=true", "ac3parse"}
	dts    = audioCopy{"audio/x-dts,framed=true", ""}
	alac   = audioCopy{"audio/x-alac", ""}
	flac   = audioCopy{"audio/x-flac,framed=true", "flacparse"}
	opus   = audioCopy{"audio/x-opus,channel-mapping-family=[0,1]", ""}
	vorbis = audioCopy{"audio/x-vorbis", ""}
	pcm    = audioCopy{"audio/x-raw,format={U8,S16LE,S16BE,S24LE,S24BE,S32LE,S32BE}", "audioconvert"}
)

// audioCodec encodes the sound that cannot be copied.
type audioCodec struct {
	name, factory string
	channelRate   int // bits a second for each channel
}

var (
	aacEncoder  = audioCodec{"AAC", "avenc_aac", 96000}
	opusEncoder = audioCodec{"Opus", "opusenc", 64000}
)

func (c audioCodec) elements(channels int) []Element {
	const maxChannels = 8
	return []Element{
		element("audioconvert"), element("audioresample"),
		element(c.factory, "bitrate", strconv.Itoa(c.channelRate*min(channels, maxChannels))),
	}
}

// addAudio adds a track for sound with those caps, copied if the container takes it, or else filtered and encoded.
func (e *encoder) addAudio(caps *gst.Caps, filters []Element, source int) (chain, error) {
	defer runtime.KeepAlive(caps)
	if e.container.fixedRate && mediaType(caps) == "audio/x-raw" {
		// Silence fills the time before the first sample, and any gap.
		filters = append(filters, playingTimes, element("audioconvert"), element("audiorate"))
		if fits(caps, "audio/x-raw,channels=[1,2]") {
			return e.addTrack("audio", append(filters, element("audioconvert")), source)
		}
	}
	for _, sound := range e.container.copies {
		if !fits(caps, sound.caps) {
			continue
		}
		if sound.parser == "" {
			return e.addTrack("audio", nil, source)
		}
		return e.addTrack("audio", []Element{element(sound.parser)}, source)
	}
	if filters == nil || e.container.fixedRate {
		e.say("%s: this format cannot hold the sound as it is, so it is encoded again as %s", e.output, e.container.audio.name)
	}
	value, _ := caps.GetStructureAt(0).GetValue("channels") // nil if absent
	channels, _ := value.(int)
	return e.addTrack("audio", append(filters, e.container.audio.elements(max(channels, 1))...), source)
}
