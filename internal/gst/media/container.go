package media

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/files/movie"
	"github.com/mgvision/mgvision/internal/files/pipe"
)

// Extensions lists, for messages, the file name endings of video outputs.
const Extensions = ".mp4, .mov, .mkv, .webm, .avi, .ts or .y4m"

// container is a video file format, and what goes into it.
type container struct {
	extensions []string
	muxer      string // empty for Y4M, which has no sound
	pads       string // the muxer's pad template, if not video_%u and audio_%u
	family     movie.Family
	// codecs are all that it holds. The first is the usual one.
	codecs []videoCodec
	copies []audioCopy
	audio  audioCodec
	// subtitles are the caps of those that it holds.
	subtitles   string
	fixedRate   bool // frames and sound have no timestamps of their own
	namesColors bool // and their range
}

// vp9ForMP4 completes the caps. mp4mux 1.22 crashes on those that do not say where the chroma lies.
var vp9ForMP4 = []Element{element("vp9parse"), element("capssetter", "caps", "video/x-vp9,chroma-site=mpeg2")}

var containers = []container{
	{
		extensions: []string{".mp4", ".m4v"}, muxer: "mp4mux", family: movie.MP4, codecs: []videoCodec{h264(""), h265, av1, vp9(vp9ForMP4...)},
		// mp4mux 1.22 writes the header of Opus in the wrong byte order, which loses its first 0.3 s.
		copies: []audioCopy{aac, mp3, ac3, alac}, audio: aacEncoder, subtitles: plainText,
	},
	{
		extensions: []string{".mov"}, muxer: "qtmux", family: movie.MP4, codecs: []videoCodec{h264(""), h265, prores},
		copies: []audioCopy{aac, mp3, ac3, alac, pcm}, audio: aacEncoder, subtitles: plainText,
	},
	{
		extensions: []string{".mkv"}, muxer: "matroskamux", family: movie.Matroska, codecs: []videoCodec{h264(""), h265, av1, vp9(), prores, ffv1},
		copies: []audioCopy{aac, mp3, mp2, ac3, eac3, dts, flac, opus, vorbis, pcm}, audio: aacEncoder,
		subtitles: plainText + ";application/x-ssa;application/x-ass;subpicture/x-dvd", namesColors: true,
	},
	{
		extensions: []string{".webm"}, muxer: "webmmux", family: movie.Matroska, codecs: []videoCodec{vp9(), av1},
		copies: []audioCopy{opus, vorbis}, audio: opusEncoder, namesColors: true,
	},
	{
		// AVI has no timestamps for the reordering that B-frames need.
		extensions: []string{".avi"}, muxer: "avimux", codecs: []videoCodec{h264("bframes=0")}, fixedRate: true,
		copies: []audioCopy{aac, mp3, mp2, ac3}, audio: aacEncoder,
	},
	{
		extensions: []string{".ts"}, muxer: "mpegtsmux", pads: "sink_%d", codecs: []videoCodec{h264(""), h265},
		copies: []audioCopy{aac, mp3, mp2, ac3, dts}, audio: aacEncoder,
	},
	{extensions: []string{".y4m"}, codecs: []videoCodec{planar}, fixedRate: true},
}

// CanWrite reports whether path's extension, in any case, names a video format, or path is standard output.
func CanWrite(path string) bool {
	_, err := containerFor(path)
	return err == nil
}

func containerFor(path string) (container, error) {
	extension := strings.ToLower(filepath.Ext(path))
	if path == pipe.Standard {
		extension = ".y4m"
	}
	for _, c := range containers {
		if slices.Contains(c.extensions, extension) {
			return c, nil
		}
	}
	return container{}, fmt.Errorf("%s: the extension names no video format; end the name in %s", path, Extensions)
}

func (c container) codecNamed(id string) (videoCodec, bool) {
	for _, codec := range c.codecs {
		if codec.id == strings.ToLower(id) {
			return codec, true
		}
	}
	return videoCodec{}, false
}

// codecFor returns the codec that was asked for. Without one it is the usual codec, but H.265 for HDR,
// and FFV1 for more bits than the usual one holds.
func (c container) codecFor(info VideoInfo, asked string) videoCodec {
	usual := c.codecs[0]
	switch {
	case asked != "":
	case info.colors.isHDR():
		asked = h265.id
	case samplesNamed(usual.storedAs(info.samples)).depth < info.depth:
		asked = ffv1.id
	}
	if codec, held := c.codecNamed(asked); held && codec.check() == nil {
		return codec
	}
	return usual
}

// either lists choices for a message.
func either(choices []string) string {
	last := len(choices) - 1
	return strings.TrimPrefix(strings.Join(choices[:last], ", ")+" or "+choices[last], " or ")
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
	factories := []string{c.muxer, c.audio.factory, c.codecs[0].encoder(DefaultQuality)[0].Factory}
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
		if element(c.muxer).Check() == nil && c.codecs[0].check() == nil {
			return c.extensions[0]
		}
	}
	return ".y4m"
}
