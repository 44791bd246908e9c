package media

/*
#include <stdlib.h>
#include <gst/video/video.h>

static GstVideoFieldOrder field_order(GstVideoInfo *info) { return GST_VIDEO_INFO_FIELD_ORDER(info); }
*/
import "C"

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/gst"
)

// Ratio is a frame rate or the shape of a pixel.
type Ratio struct{ Num, Den int }

// String returns the ratio as caps spell it.
func (r Ratio) String() string { return fmt.Sprintf("%d/%d", r.Num, r.Den) }

// defaultRate stands in where a frame rate is needed and none is known.
var defaultRate = Ratio{25, 1}

func (r Ratio) orDefault() Ratio {
	if r.Num == 0 {
		return defaultRate
	}
	return r
}

// timeOf returns when a frame starts at this rate.
func (r Ratio) timeOf(frame int) time.Duration {
	return time.Duration(C.gst_util_uint64_scale(C.guint64(frame), C.guint64(r.Den)*C.guint64(time.Second), C.guint64(r.Num)))
}

// VideoInfo describes a stream of raw frames.
type VideoInfo struct {
	Format        string
	Width, Height int
	Rate          Ratio // 0/1 if it varies
	PixelShape    Ratio

	samples
	colors                      colors
	site                        string // of the chroma samples; may be empty
	interlaced, mixed, topFirst bool
	onGPU                       bool
	hasLightLevels              bool // HDR's mastering display or content light level

	// corrections are the fields that the caps must be given, for other elements to read them as this does.
	corrections string
}

// samples is what a pixel format holds.
type samples struct {
	depth      int
	chroma     string // "420", "422", "444", or "mono"
	alpha, rgb bool
}

func samplesOf(format *C.GstVideoFormatInfo) samples {
	s := samples{
		depth: int(format.depth[0]), chroma: "444", rgb: format.flags&C.GST_VIDEO_FORMAT_FLAG_RGB != 0,
		alpha: format.flags&C.GST_VIDEO_FORMAT_FLAG_ALPHA != 0 && format.flags&C.GST_VIDEO_FORMAT_FLAG_PALETTE == 0,
	}
	switch {
	case format.flags&C.GST_VIDEO_FORMAT_FLAG_GRAY != 0:
		s.chroma = "mono"
	case format.h_sub[1] > 0:
		s.chroma = "420"
	case format.w_sub[1] > 0:
		s.chroma = "422"
	}
	return s
}

func samplesNamed(format string) samples {
	name := C.CString(format)
	defer C.free(unsafe.Pointer(name))
	return samplesOf(C.gst_video_format_get_info(C.gst_video_format_from_string(name)))
}

func parseVideoCaps(caps *gst.Caps) (VideoInfo, error) {
	defer runtime.KeepAlive(caps)
	var info C.GstVideoInfo
	if C.gst_video_info_from_caps(&info, (*C.GstCaps)(caps.Unsafe())) == 0 {
		return VideoInfo{}, fmt.Errorf("%s is not raw video", caps)
	}
	text := caps.String()
	v := VideoInfo{
		Format: C.GoString(info.finfo.name), Width: int(info.width), Height: int(info.height),
		Rate: Ratio{int(info.fps_n), int(info.fps_d)}, PixelShape: Ratio{int(info.par_n), int(info.par_d)},
		samples: samplesOf(info.finfo), colors: colorsOf(info.colorimetry), site: textField(caps, "chroma-site"),
		interlaced:     info.interlace_mode != C.GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
		mixed:          info.interlace_mode == C.GST_VIDEO_INTERLACE_MODE_MIXED,
		topFirst:       C.field_order(&info) == C.GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST,
		onGPU:          strings.HasPrefix(text, cudaVideo),
		hasLightLevels: textField(caps, "mastering-display-info")+textField(caps, "content-light-level") != "",
	}
	// Where the matrix is not given, GStreamer forgets the range of YUV, and tints gray.
	if given := parseColors(textField(caps, "colorimetry")); !v.rgb && given.matrix == 0 {
		guess := guessedColors(v.Height)
		guess.levels = cmp.Or(given.levels, v.colors.levels, guess.levels)
		guess.transfer, guess.primaries = cmp.Or(given.transfer, guess.transfer), cmp.Or(given.primaries, guess.primaries)
		if guess != v.colors {
			v.colors, v.corrections = guess, ",colorimetry=(string)"+guess.String()
		}
	}
	if v.rgb && v.colors.levels == limitedRange { // players heed no such tag
		v.colors = v.colorsAs(v.samples)
		v.corrections = ",colorimetry=(string)" + v.colors.String()
	}
	if v.PixelShape.Num <= 0 || strings.Contains(text, "pixel-aspect-ratio=(fraction)-") { // from avidemux, if the rows run downwards
		v.PixelShape = Ratio{max(v.PixelShape.Num, -v.PixelShape.Num, 1), v.PixelShape.Den}
		v.corrections += ",pixel-aspect-ratio=" + v.PixelShape.String()
	}
	return v, nil
}

func textField(caps *gst.Caps, name string) string {
	defer runtime.KeepAlive(caps)
	value, _ := caps.GetStructureAt(0).GetValue(name) // nil if absent
	text, _ := value.(string)
	return text
}

// correct returns the elements that apply the corrections.
func (v VideoInfo) correct() []Element {
	if v.corrections == "" {
		return nil
	}
	return []Element{element("capssetter", "caps", "video/x-raw"+v.corrections)}
}

// colors is a colorimetry, in GStreamer's numbers. Zero stands for unknown.
type colors struct{ levels, matrix, transfer, primaries int }

const (
	fullRange    = int(C.GST_VIDEO_COLOR_RANGE_0_255)
	limitedRange = int(C.GST_VIDEO_COLOR_RANGE_16_235)
)

func colorsOf(c C.GstVideoColorimetry) colors {
	return colors{int(c._range), int(c.matrix), int(c.transfer), int(c.primaries)}
}

func parseColors(text string) colors {
	var c C.GstVideoColorimetry
	if text != "" {
		native := C.CString(text)
		defer C.free(unsafe.Pointer(native))
		C.gst_video_colorimetry_from_string(&c, native)
	}
	return colorsOf(c)
}

// guessedColors is how players show video that does not name its colors.
func guessedColors(height int) colors {
	if height > 576 {
		return parseColors("bt709")
	}
	return parseColors("bt601")
}

func (c colors) String() string {
	text := C.gst_video_colorimetry_to_string(&C.GstVideoColorimetry{
		C.GstVideoColorRange(c.levels), C.GstVideoColorMatrix(c.matrix), C.GstVideoTransferFunction(c.transfer), C.GstVideoColorPrimaries(c.primaries),
	})
	defer C.g_free(C.gpointer(text))
	return C.GoString(text)
}

func (c colors) isHDR() bool {
	return c.transfer == C.GST_VIDEO_TRANSFER_SMPTE2084 || c.transfer == C.GST_VIDEO_TRANSFER_ARIB_STD_B67
}

// colorsAs returns the colorimetry of the video once it is converted to such samples.
func (v VideoInfo) colorsAs(to samples) colors {
	c := v.colors
	switch {
	case to.rgb:
		c.levels, c.matrix = fullRange, C.GST_VIDEO_COLOR_MATRIX_RGB
	case v.rgb, v.chroma == "mono" && to.chroma != "mono":
		c.levels, c.matrix = limitedRange, guessedColors(v.Height).matrix
	}
	if hd := parseColors("bt709"); c.matrix == hd.matrix { // vp9enc names the matrix only with the rest
		c.transfer, c.primaries = cmp.Or(c.transfer, hd.transfer), cmp.Or(c.primaries, hd.primaries)
	}
	return c
}
