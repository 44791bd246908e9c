package media

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
)

// Encoding chooses how a video is stored. The zero value asks for the defaults.
type Encoding struct {
	Codec   string // one of Codecs; empty picks one that suits the video and the container
	Quality int    // from 1 to 100; zero stands for DefaultQuality
}

// Codecs lists, for messages, the values of Encoding.Codec.
const Codecs = "h264, h265, av1, vp9, prores or ffv1"

// DefaultQuality is where an encoder's losses can no longer be seen.
const DefaultQuality = 80

// videoCodec is a way to store frames.
type videoCodec struct {
	id, name string
	// encoder returns the elements for a constant quality, the encoder first. It is nil for Y4M.
	encoder func(quality int) []Element
	// formats are what it may be given, the smaller ones first.
	formats []string

	subsampled  bool // pinned to 4:2:0, which is all that ordinary players open
	lossless    bool
	fields      bool // it can mark video as interlaced
	namesColors bool // and their range, in its own stream
	lightLevels bool // it carries HDR's metadata
	minSide     int
}

// scale maps a quality to a quantizer that is worst at 0, and falls by that much to 100.
func scale(quality, worst, span int) string { return strconv.Itoa(worst - (span*quality+50)/100) }

var (
	formats420 = []string{"I420", "I420_10LE", "I420_12LE"}
	formatsYUV = []string{
		"GRAY8", "GRAY16_LE", "I420", "Y42B", "Y444", "I420_10LE", "I422_10LE", "Y444_10LE", "I420_12LE", "I422_12LE", "Y444_12LE",
	}
)

func h264(options string) videoCodec {
	return videoCodec{
		id: "h264", name: "H.264", formats: formats420, subsampled: true, fields: true, namesColors: true, minSide: 2,
		encoder: func(quality int) []Element {
			// With any buffer capacity, the bitrate property would cap the quality.
			return []Element{element("x264enc", "pass", "qual", "quantizer", scale(quality, 42, 30), "vbv-buf-capacity", "0",
				"speed-preset", "faster", "option-string", options)}
		},
	}
}

// vp9 is followed by what the muxer needs.
func vp9(parser ...Element) videoCodec {
	return videoCodec{
		id: "vp9", name: "VP9", formats: formats420, subsampled: true, namesColors: true, minSide: 2,
		encoder: func(quality int) []Element {
			// The bit rate is only a ceiling, set out of reach. With any lag, vp9enc loses the last frames.
			return append([]Element{element("vp9enc", "end-usage", "cq", "cq-level", scale(quality, 63, 54), "target-bitrate", "500000000",
				"lag-in-frames", "0", "cpu-used", "4", "row-mt", "true")}, parser...)
		},
	}
}

var (
	h265 = videoCodec{
		id: "h265", name: "H.265", formats: formats420, subsampled: true, namesColors: true, lightLevels: true, minSide: 16,
		encoder: func(quality int) []Element {
			return []Element{element("x265enc", "speed-preset", "faster", "option-string", "crf="+scale(quality, 44, 30)), element("h265parse")}
		},
	}
	av1 = videoCodec{
		id: "av1", name: "AV1", formats: formats420, subsampled: true, minSide: 4,
		encoder: func(quality int) []Element {
			level := scale(quality, 63, 54)
			return []Element{element("av1enc", "end-usage", "q", "min-quantizer", level, "max-quantizer", level, "cpu-used", "5"), element("av1parse")}
		},
	}
	prores = videoCodec{
		id: "prores", name: "ProRes", formats: []string{"I422_10LE", "Y444_10LE", "A444_10LE"}, fields: true, namesColors: true,
		encoder: func(int) []Element { return []Element{element("avenc_prores_ks")} },
	}
	ffv1 = videoCodec{
		id: "ffv1", name: "FFV1", lossless: true, fields: true,
		formats: slices.Concat(formatsYUV, []string{
			"BGRx", "GBR_10LE", "GBR_12LE", "A420", "A420_10LE", "A422_10LE", "A444_10LE", "BGRA", "GBRA_10LE", "GBRA_12LE",
		}),
		encoder: func(int) []Element { return []Element{element("avenc_ffv1")} },
	}
	planar = videoCodec{name: "Y4M", lossless: true, fields: true, formats: slices.Concat(formatsYUV, []string{"P016_LE", "v216", "Y444_16LE"})}
)

// nominalRate returns the frame rate that the encoder is told. Each frame keeps its own time.
func (c videoCodec) nominalRate(rate Ratio) Ratio {
	switch c.id {
	case h265.id: // x265enc needs one
		return rate.orDefault()
	case av1.id: // av1enc 1.22 overflows on a fraction
		rate = rate.orDefault()
		return Ratio{(rate.Num + rate.Den - 1) / rate.Den, 1}
	}
	return rate
}

// elements returns what encodes frames of that format.
func (c videoCodec) elements(format string, quality int, rate Ratio) []Element {
	quality = cmp.Or(quality, DefaultQuality)
	elements := c.encoder(quality)
	if c.id == av1.id && rate.Den > 1 {
		elements = append(elements, element("capssetter", "caps", "video/x-av1,framerate="+rate.String()))
	}
	if c.id == prores.id {
		profile := []string{"proxy", "lt", "standard", "hq", "hq"}[quality/25]
		if samplesNamed(format).chroma == "444" {
			profile = "4444"
		}
		elements[0].Properties["profile"] = profile
	}
	return elements
}

// check reports whether the codec's elements are installed.
func (c videoCodec) check() error {
	if c.encoder != nil {
		for _, e := range c.encoder(DefaultQuality) {
			if err := e.Check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedAs returns the format, of those that the installed encoder takes, that loses least of such samples.
func (c videoCodec) storedAs(wanted samples) string {
	formats := c.formats
	if c.encoder != nil {
		if made, err := c.encoder(DefaultQuality)[0].create(); err == nil {
			takes := made.GetStaticPad("sink").QueryCaps(nil)
			formats = slices.DeleteFunc(slices.Clone(formats), func(f string) bool { return !fits(takes, "video/x-raw,format="+f) })
			runtime.KeepAlive(made)
		}
	}
	return slices.MinFunc(formats, func(a, b string) int {
		return slices.Compare(wanted.lossesIn(samplesNamed(a)), wanted.lossesIn(samplesNamed(b)))
	})
}

// lossesIn rates what a conversion loses, the gravest first.
func (s samples) lossesIn(to samples) []int {
	count := func(lost bool) int {
		if lost {
			return 1
		}
		return 0
	}
	return []int{
		count(to.chroma == "mono" && s.chroma != "mono"), count(s.alpha && !to.alpha), max(s.depth-to.depth, 0),
		count(s.losesChromaIn(to)), count(s.rgb != to.rgb),
	}
}

func (s samples) losesChromaIn(to samples) bool { return s.chroma != "mono" && to.chroma < s.chroma }

// Check refuses a quality or a codec that no container takes.
func (e Encoding) Check() error {
	if e.Quality < 0 || e.Quality > 100 {
		return fmt.Errorf("quality cannot be %d; give a number from 1 to 100", e.Quality)
	}
	if e.Codec != "" && extensionsHolding(e.Codec) == nil {
		return fmt.Errorf("codec cannot be %q; give %s", e.Codec, Codecs)
	}
	return nil
}

// checkFor also refuses what the container cannot hold, before any work is done.
func (e Encoding) checkFor(c container, output string) error {
	if err := e.Check(); err != nil || e.Codec == "" {
		return err
	}
	if codec, held := c.codecNamed(e.Codec); held {
		return codec.check()
	}
	return fmt.Errorf("%s: this format cannot hold %s; end the name in %s", output, e.Codec, either(extensionsHolding(e.Codec)))
}

func extensionsHolding(codec string) (extensions []string) {
	for _, c := range containers {
		if _, held := c.codecNamed(codec); held {
			extensions = append(extensions, c.extensions[0])
		}
	}
	return extensions
}
