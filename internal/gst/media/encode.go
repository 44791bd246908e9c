package media

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
)

// outputName names the element that writes the file, to tell its errors apart.
const outputName = "output"

// defaultRate stands in where a frame rate is needed and none is known.
var defaultRate = Ratio{25, 1}

func (r Ratio) orDefault() Ratio {
	if r.Num == 0 {
		return defaultRate
	}
	return r
}

// muxQueue holds encoded data without limit. A muxer waits for all its inputs
// while an encoder looks ahead, and any limit would let them block each other.
// Its level follows that gap, not the video's length.
var muxQueue = element("queue", "max-size-buffers", "0", "max-size-bytes", "0", "max-size-time", "0")

// encoder is the end of a pipeline that writes a video file.
type encoder struct {
	*pipeline
	container container
	file      *atomicfile.File
	muxer     *gst.Element // nil for Y4M
}

func newEncoder(p *pipeline, c container, file *atomicfile.File) (*encoder, error) {
	p.output = file.Path()
	e := &encoder{pipeline: p, container: c, file: file}
	if c.muxer == "" {
		return e, nil
	}
	end, err := p.add(element(c.muxer),
		element("filesink", "name", outputName, "location", file.TempPath(), "sync", "false", "async", "false"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.output, err)
	}
	e.muxer = end[0]
	return e, nil
}

// addVideo adds first, which gives frames like info, and encodes what it gives.
func (e *encoder) addVideo(first []Element, info VideoInfo) (chain, error) {
	codec := e.container.codecFor(info)
	if encoder, suits := nvenc(codec, info); suits && !e.container.fixedRate {
		return e.addTrack("video", append(first, frameQueue, encoder, element("h264parse")))
	}
	first = append(first, info.toHost()...)
	conform, err := e.conform(info, codec)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.output, err)
	}
	if e.muxer != nil {
		return e.addTrack("video", slices.Concat(first, conform, []Element{frameQueue, codec.encoder}))
	}
	c, err := e.add(slices.Concat(first, conform, []Element{frameQueue, element("fakesink", "async", "false", "enable-last-sample", "false")})...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.output, err)
	}
	writeY4M(c.last().GetStaticPad("sink"), e.file, e.failures)
	return c, nil
}

// conform returns the elements that give the codec one format and one size
// throughout, and says what that loses.
func (e *encoder) conform(info VideoInfo, codec videoCodec) ([]Element, error) {
	format, depth := codec.storedAs(info)
	if depth < info.depth {
		e.say("%s: %s holds %d of the video's %d bits; .mkv and .y4m hold 12, or 16 of gray", e.output, codec.name, depth, info.depth)
	}
	if codec.subsampled && (info.chroma == "422" || info.chroma == "444") {
		e.say("%s: color is stored as 4:2:0, for ordinary players; .y4m keeps its resolution", e.output)
	}
	if info.alpha {
		e.say("%s: the video's transparency is not kept", e.output)
	}
	if info.interlaced && !codec.fields {
		e.say("%s: %s cannot mark video as interlaced; .mp4 and .mkv can", e.output, codec.name)
	}

	elements := []Element{
		element("videoconvert"), element("videoscale"),
		capsFilter("video/x-raw,format=%s,width=%d,height=%d,pixel-aspect-ratio=%s", format, info.Width, info.Height, info.PixelShape),
	}
	if codec.subsampled {
		// 4:2:0 pairs the rows of each field.
		right, bottom := info.Width%2, info.Height%2
		if info.interlaced {
			bottom = info.Height % 4
		}
		if right == info.Width || bottom == info.Height {
			return nil, fmt.Errorf("%dx%d is too small for %s; end the name in .y4m", info.Width, info.Height, codec.name)
		}
		if right+bottom > 0 {
			e.say("%s: cropped to %dx%d, since 4:2:0 needs even sizes; .y4m takes any", e.output, info.Width-right, info.Height-bottom)
			elements = append(elements, element("videocrop", "right", strconv.Itoa(right), "bottom", strconv.Itoa(bottom)))
		}
	}
	if e.container.fixedRate {
		// Filling the time before the first frame keeps the sound in step.
		soundless := strconv.FormatBool(e.muxer == nil)
		elements = append(elements, element("videorate", "skip-to-first", soundless), capsFilter("video/x-raw,framerate=%s", info.Rate.orDefault()))
	}
	return elements, nil
}

// addAudio adds a track for sound with those caps, copied if the container takes it, or else filtered and encoded.
func (e *encoder) addAudio(caps *gst.Caps, filters []Element) (chain, error) {
	defer runtime.KeepAlive(caps)
	for _, sound := range e.container.copies {
		if !fits(caps, sound.caps) {
			continue
		}
		if sound.parser == "" {
			return e.addTrack("audio", nil)
		}
		return e.addTrack("audio", []Element{element(sound.parser)})
	}
	value, _ := caps.GetStructureAt(0).GetValue("channels") // nil if absent
	channels, _ := value.(int)
	return e.addTrack("audio", append(filters, e.container.audio.elements(max(channels, 1))...))
}

func (e *encoder) addTrack(kind string, elements []Element) (chain, error) {
	c, err := e.add(append(elements, muxQueue)...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.output, err)
	}
	template := e.container.pads
	if template == "" {
		template = kind + "_%u"
	}
	pad := e.muxer.GetRequestPad(template)
	if pad == nil || link(c.source(), pad) != nil {
		return nil, fmt.Errorf("%s: %s does not take this %s track; try .mkv", e.output, e.container.muxer, kind)
	}
	return c, nil
}

func fits(caps *gst.Caps, wanted string) bool {
	other := gst.NewCapsFromString(wanted)
	defer runtime.KeepAlive(other)
	return caps.CanIntersect(other)
}
