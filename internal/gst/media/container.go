package media

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Extensions lists, for messages, the file name endings of video outputs.
const Extensions = ".mp4, .mov, .mkv, .webm, .avi, .ts or .y4m"

// videoCodec is an encoder, set for constant quality.
type videoCodec struct {
	name    string
	encoder Element
	// depths are the sample depths that it stores, in rising order.
	depths []int
	// subsampled codecs are pinned to 4:2:0, which is all that ordinary players open.
	subsampled bool
	fields     bool // it can mark video as interlaced
}

func x264(more ...string) videoCodec {
	// With any buffer capacity, the bitrate property would cap the quality.
	settings := append([]string{"pass", "qual", "quantizer", "18", "vbv-buf-capacity", "0", "speed-preset", "faster"}, more...)
	return videoCodec{name: "H.264", encoder: element("x264enc", settings...), depths: []int{8, 10}, subsampled: true, fields: true}
}

var (
	vp9 = videoCodec{
		name: "VP9", depths: []int{8, 10, 12}, subsampled: true,
		// The bit rate is only a ceiling, set out of reach. With any lag, vp9enc
		// loses the last frames.
		encoder: element("vp9enc", "end-usage", "cq", "cq-level", "20", "target-bitrate", "500000000",
			"lag-in-frames", "0", "cpu-used", "4", "row-mt", "true"),
	}
	ffv1   = videoCodec{name: "FFV1", encoder: element("avenc_ffv1"), depths: []int{8, 10, 12}, fields: true}
	planar = videoCodec{name: "Y4M", depths: []int{8, 10, 12}, fields: true}
)

// storedAs returns the pixel format in which the codec stores such video, and
// that format's depth.
func (c videoCodec) storedAs(info VideoInfo) (format string, depth int) {
	chroma := info.chroma
	switch {
	case c.subsampled:
		chroma = "420"
	case chroma == "mono" && info.depth > 8:
		return "GRAY16_LE", 16
	case chroma == "mono":
		return "GRAY8", 8
	}
	for _, depth = range c.depths {
		if depth >= info.depth {
			break
		}
	}
	if depth == 8 {
		return map[string]string{"420": "I420", "422": "Y42B", "444": "Y444"}[chroma], depth
	}
	return fmt.Sprintf("%s_%dLE", map[string]string{"420": "I420", "422": "I422", "444": "Y444"}[chroma], depth), depth
}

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

	stereoPCM = audioCopy{pcm.caps + ",channels=[1,2]", pcm.parser}
)

// audioCodec encodes the sound that cannot be copied.
type audioCodec struct {
	factory     string
	channelRate int // bits a second for each channel
}

var (
	aacEncoder  = audioCodec{"avenc_aac", 96000}
	opusEncoder = audioCodec{"opusenc", 64000}
)

func (c audioCodec) elements(channels int) []Element {
	const maxChannels = 8
	return []Element{
		element("audioconvert"), element("audioresample"),
		element(c.factory, "bitrate", strconv.Itoa(c.channelRate*min(channels, maxChannels))),
	}
}

// container is a video file format, and what goes into it.
type container struct {
	extensions []string
	muxer      string // empty for Y4M, which has no sound
	pads       string // the muxer's pad template, if not video_%u and audio_%u
	// codecs are tried in order, for one that keeps the depth; the last is the fallback.
	codecs    []videoCodec
	copies    []audioCopy
	audio     audioCodec
	fixedRate bool // frames have no timestamps of their own
}

var containers = []container{
	{
		extensions: []string{".mp4", ".m4v"}, muxer: "mp4mux", codecs: []videoCodec{x264()},
		copies: []audioCopy{aac, mp3, ac3, alac, opus}, audio: aacEncoder,
	},
	{
		extensions: []string{".mov"}, muxer: "qtmux", codecs: []videoCodec{x264()},
		copies: []audioCopy{aac, mp3, ac3, alac, pcm}, audio: aacEncoder,
	},
	{
		extensions: []string{".mkv"}, muxer: "matroskamux", codecs: []videoCodec{x264(), ffv1},
		copies: []audioCopy{aac, mp3, mp2, ac3, eac3, dts, flac, opus, vorbis, pcm}, audio: aacEncoder,
	},
	{
		extensions: []string{".webm"}, muxer: "webmmux", codecs: []videoCodec{vp9},
		copies: []audioCopy{opus, vorbis}, audio: opusEncoder,
	},
	{
		// AVI has no timestamps for the reordering that B-frames need.
		extensions: []string{".avi"}, muxer: "avimux", codecs: []videoCodec{x264("option-string", "bframes=0")}, fixedRate: true,
		copies: []audioCopy{aac, mp3, mp2, ac3, stereoPCM}, audio: aacEncoder,
	},
	{
		extensions: []string{".ts"}, muxer: "mpegtsmux", pads: "sink_%d", codecs: []videoCodec{x264()},
		copies: []audioCopy{aac, mp3, mp2, ac3, dts}, audio: aacEncoder,
	},
	{extensions: []string{".y4m"}, codecs: []videoCodec{planar}, fixedRate: true},
}

// CanWrite reports whether path's extension, in any case, names a video format.
func CanWrite(path string) bool {
	_, err := containerFor(path)
	return err == nil
}

func containerFor(path string) (container, error) {
	for _, c := range containers {
		if slices.Contains(c.extensions, strings.ToLower(filepath.Ext(path))) {
			return c, nil
		}
	}
	return container{}, fmt.Errorf("%s: the extension names no video format; end the name in %s", path, Extensions)
}

// codecFor returns the first codec that keeps the video's depth, or else the last.
func (c container) codecFor(info VideoInfo) videoCodec {
	for _, codec := range c.codecs {
		if _, depth := codec.storedAs(info); depth >= info.depth {
			return codec
		}
	}
	return c.codecs[len(c.codecs)-1]
}

// copyCaps returns the caps of the sound that needs no decoding.
func (c container) copyCaps() []string {
	var caps []string
	for _, sound := range c.copies {
		caps = append(caps, sound.caps)
	}
	return caps
}

// factories returns the elements that writing the container may need.
func (c container) factories() []string {
	factories := []string{c.muxer, c.audio.factory}
	for _, codec := range c.codecs {
		factories = append(factories, codec.encoder.Factory)
	}
	for _, sound := range c.copies {
		if sound.parser != "" && !slices.Contains(factories, sound.parser) {
			factories = append(factories, sound.parser)
		}
	}
	return factories
}

// UsualExtension returns the extension of the most widely played format that
// this machine can write.
func UsualExtension() string {
	for _, c := range containers {
		if element(c.muxer).Check() == nil && c.codecs[0].encoder.Check() == nil {
			return c.extensions[0]
		}
	}
	return ".y4m"
}
