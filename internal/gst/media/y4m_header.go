package media

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/mgvision/mgvision/internal/compute"
)

// GStreamer's own Y4M elements have only 8 bits of color, and y4menc writes the padding of rows into the file.

const y4mMagic = "YUV4MPEG2 "

// y4mSites maps the endings of Y4M's names for 4:2:0 to GStreamer's chroma sites.
var y4mSites = map[string]string{"jpeg": "jpeg", "mpeg2": "mpeg2", "paldv": "cosited"}

var y4mLayout = regexp.MustCompile(`^(mono|411|420|422|444)(jpeg|mpeg2|paldv)?p?(9|10|12|14|16)?$`)

// parseY4MHeader returns the caps of a stream's frames, and the bits of a sample, which the caps' format may exceed.
func parseY4MHeader(line string) (caps string, depth int, err error) {
	fields := map[string]string{}
	for field := range strings.FieldsSeq(strings.TrimPrefix(line, y4mMagic)) {
		if name, value, isExtension := strings.Cut(field, "="); isExtension {
			fields[name] = value
		} else {
			fields[field[:1]] = field[1:]
		}
	}
	layout := y4mLayout.FindStringSubmatch(cmp.Or(fields["C"], "420"))
	if layout == nil || layout[1] == "411" && layout[3] != "" {
		return "", 0, fmt.Errorf("Y4M's layout %q cannot be read; use gray, 4:2:0, 4:2:2 or 4:4:4", fields["C"])
	}
	depth, _ = strconv.Atoi(cmp.Or(layout[3], "8")) // the pattern has checked it
	width, badWidth := strconv.Atoi(fields["W"])
	height, badHeight := strconv.Atoi(fields["H"])
	if badWidth != nil || badHeight != nil || width < 1 || height < 1 {
		return "", 0, errors.New("the Y4M header gives no size")
	}
	if err := compute.CheckSize(compute.Size{Width: width, Height: height}); err != nil {
		return "", 0, err
	}
	format := planar.storedAs(samples{depth: depth, chroma: strings.Replace(layout[1], "411", "422", 1)})
	if layout[1] == "411" {
		format = "Y41B"
	}
	caps = fmt.Sprintf("video/x-raw,format=%s,width=%d,height=%d,framerate=%s,pixel-aspect-ratio=%s",
		format, width, height, y4mRatio(fields["F"], defaultRate), y4mRatio(fields["A"], Ratio{1, 1}))
	if order := map[string]string{"t": "top", "b": "bottom"}[fields["I"]]; order != "" {
		caps += ",interlace-mode=interleaved,field-order=" + order + "-field-first"
	} else {
		caps += ",interlace-mode=progressive"
	}
	if layout[2] != "" {
		caps += ",chroma-site=" + y4mSites[layout[2]]
	}
	colors := guessedColors(height)
	if levels := fields["XCOLORRANGE"]; levels == "FULL" || levels == "" && layout[1] == "mono" {
		colors.levels = fullRange
	}
	return caps + ",colorimetry=(string)" + colors.String(), depth, nil
}

// y4mRatio reads 30000:1001. Zeros stand for unknown.
func y4mRatio(text string, unknown Ratio) Ratio {
	var num, den int32
	if _, err := fmt.Sscanf(text, "%d:%d", &num, &den); err != nil || num < 1 || den < 1 {
		return unknown
	}
	return Ratio{int(num), int(den)}
}

// y4mHeader describes the stream. Where the caps leave the fields to each
// buffer's flags, those of the first buffer stand for all.
func y4mHeader(info VideoInfo, flaggedInterlaced, flaggedTopFirst bool) string {
	fields := "p"
	switch {
	case !info.interlaced || info.mixed && !flaggedInterlaced:
	case info.topFirst || flaggedTopFirst:
		fields = "t"
	default:
		fields = "b"
	}
	layout := info.chroma
	switch {
	case info.depth > 8 && layout == "mono":
		layout += strconv.Itoa(info.depth)
	case info.depth > 8:
		layout += "p" + strconv.Itoa(info.depth)
	case layout == "420":
		for ending, site := range y4mSites {
			if site == info.site {
				layout += ending
			}
		}
	}
	levels := "LIMITED"
	if info.colors.levels == fullRange {
		levels = "FULL"
	}
	return fmt.Sprintf("%sW%d H%d F%d:%d I%s A%d:%d C%s XCOLORRANGE=%s\n", y4mMagic, info.Width, info.Height,
		info.Rate.Num, info.Rate.Den, fields, info.PixelShape.Num, info.PixelShape.Den, layout, levels)
}
