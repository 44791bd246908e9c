package media

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/movie"
)

// outputName names the element that writes the file, to tell its errors apart.
const outputName = "output"

// muxQueue holds encoded data without limit. A muxer waits for all its inputs
// while an encoder looks ahead, and any limit would let them block each other.
// Its level follows that gap, not the video's length.
var muxQueue = element("queue", "max-size-buffers", "0", "max-size-bytes", "0", "max-size-time", "0")

// playingTimes stamps buffers with the time at which they play, for elements that heed no segment.
var playingTimes = element("identity", "single-segment", "true")

// destination is where a video goes.
type destination struct {
	io.Writer
	name string
	file *atomicfile.File // nil for standard output
}

func toFile(file *atomicfile.File) destination { return destination{file, file.Path(), file} }

// encoder is the end of a pipeline that writes a video file.
type encoder struct {
	*pipeline
	container container
	encoding  Encoding
	out       destination
	muxer     *gst.Element // nil for Y4M

	outline movie.Outline
	sources []int // for each track, its number in the outline
	shown   span  // of the video
}

func newEncoder(p *pipeline, c container, out destination, encoding Encoding, outline movie.Outline) (*encoder, error) {
	p.output = out.name
	e := &encoder{pipeline: p, container: c, encoding: encoding, out: out, outline: outline}
	if c.muxer == "" {
		return e, nil
	}
	muxer := element(c.muxer)
	if c.family == movie.Matroska {
		muxer.Properties["writing-app"] = outline.WritingApp()
	}
	end, err := p.add(muxer, element("filesink", "name", outputName, "location", out.file.Name(), "sync", "false", "async", "false"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.output, err)
	}
	e.muxer = end[0]
	return e, nil
}

// addVideo adds first, which gives frames like info, and encodes what it gives.
func (e *encoder) addVideo(first []Element, info VideoInfo, source int) (chain, error) {
	codec := e.container.codecFor(info, e.encoding.Codec)
	if encoder, suits := nvenc(codec, info, e.encoding.Quality); suits && !e.container.fixedRate {
		return e.addEncoded(append(first, frameQueue, encoder, element("h264parse")), source)
	}
	format := codec.storedAs(info.samples)
	conform, err := e.conform(info, codec, format)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.output, err)
	}
	first = slices.Concat(first, info.toHost(), conform, []Element{frameQueue})
	if e.muxer != nil {
		c, err := e.addEncoded(append(first, codec.elements(format, e.encoding.Quality, info.Rate)...), source)
		if err == nil && codec.id == prores.id {
			nameProResColors(c.last().GetStaticPad("sink"), e.colorsIn(info, codec, format))
		}
		return c, err
	}
	c, err := e.add(append(first, element("fakesink", "async", "false", "enable-last-sample", "false"))...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.output, err)
	}
	writeY4M(c.last().GetStaticPad("sink"), e.out, min(samplesNamed(format).depth, max(info.depth, 8)), e.failures)
	return c, nil
}

func (e *encoder) addEncoded(elements []Element, source int) (chain, error) {
	c, err := e.addTrack("video", elements, source)
	if err == nil {
		e.shown.follow(c.source())
	}
	return c, err
}

// colorsIn returns the colorimetry with which the video is stored.
func (e *encoder) colorsIn(info VideoInfo, codec videoCodec, format string) colors {
	stored := samplesNamed(format)
	colors := info.colorsAs(stored)
	if !stored.rgb && stored.chroma != "mono" && !e.namesRange(codec) {
		colors.levels = limitedRange
	}
	return colors
}

// conform returns the elements that give the codec one format, one colorimetry and one size throughout.
func (e *encoder) conform(info VideoInfo, codec videoCodec, format string) ([]Element, error) {
	colors := e.colorsIn(info, codec, format)
	e.sayLosses(info, codec, samplesNamed(format), colors)
	// After videoconvert, videoscale would take on a change of the colorimetry and not make it.
	elements := []Element{element("videoscale"), element("videoconvert")}
	if info.rgb { // or a conversion further up would give RGB the range of the output
		elements = slices.Insert(elements, 0, capsFilter("video/x-raw,colorimetry=(string)%s", info.colors))
	}
	if colors.levels != info.colors.levels && colors.matrix == info.colors.matrix {
		// videoconvert changes the range only with the matrix.
		elements = append(elements, capsFilter("video/x-raw,format=ARGB64"), element("videoconvert"))
	}
	elements = append(elements, capsFilter("video/x-raw,format=%s,width=%d,height=%d,pixel-aspect-ratio=%s,colorimetry=(string)%s",
		format, info.Width, info.Height, info.PixelShape, colors))
	if codec.subsampled {
		// 4:2:0 pairs the rows of each field.
		right, bottom := info.Width%2, info.Height%2
		if info.interlaced {
			bottom = info.Height % 4
		}
		if min(info.Width-right, info.Height-bottom) < codec.minSide {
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
		if e.muxer != nil {
			elements = append(elements, playingTimes)
		}
		elements = append(elements, element("videorate", "skip-to-first", soundless), capsFilter("video/x-raw,framerate=%s", info.Rate.orDefault()))
	} else if rate := codec.nominalRate(info.Rate); rate != info.Rate {
		elements = append(elements, element("capssetter", "caps", "video/x-raw,framerate="+rate.String()))
	}
	return elements, nil
}

// namesRange reports whether players will learn that the levels are of the full range.
func (e *encoder) namesRange(codec videoCodec) bool {
	return codec.subsampled && codec.namesColors || codec.lossless && (e.container.namesColors || e.muxer == nil)
}

func (e *encoder) sayLosses(info VideoInfo, codec videoCodec, stored samples, colors colors) {
	if stored.depth < info.depth {
		e.say("%s: %s holds %d of the video's %d bits; .mkv holds 12, or 16 of gray, and .y4m 16", e.output, codec.name, stored.depth, info.depth)
	}
	if info.losesChromaIn(stored) {
		e.say("%s: color is stored as 4:2:0, for ordinary players; the codecs prores and ffv1 keep its resolution", e.output)
	}
	if info.alpha && !stored.alpha {
		e.say("%s: the video's transparency is not kept; the codecs prores and ffv1 keep it", e.output)
	}
	if info.interlaced && !codec.fields {
		e.say("%s: %s cannot mark video as interlaced; H.264 can", e.output, codec.name)
	}
	named := codec.namesColors || codec.lossless && e.container.namesColors
	if !named && !stored.rgb && (colors.isHDR() || colors.matrix != guessedColors(info.Height).matrix) {
		e.say("%s: %s does not record here that the colors are %s; tell the program that reads it", e.output, codec.name, colors)
	}
	if info.hasLightLevels && !codec.lightLevels {
		e.say("%s: HDR's light levels are not kept; the codec h265 keeps them", e.output)
	}
	if codec.lossless && e.encoding.Quality != 0 {
		e.say("%s: %s is lossless, so the quality has no effect", e.output, codec.name)
	}
}

func (e *encoder) addTrack(kind string, elements []Element, source int) (chain, error) {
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
	e.sources = append(e.sources, source)
	return c, nil
}

func fits(caps *gst.Caps, wanted string) bool {
	other := gst.NewCapsFromString(wanted)
	defer runtime.KeepAlive(other)
	return caps.CanIntersect(other)
}
