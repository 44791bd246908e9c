package media

import (
	"bufio"
	"fmt"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
)

// writeY4M writes the planar frames that reach pad as YUV4MPEG2, and sends its
// first error to failures. GStreamer's y4menc has only 8 bits, and writes the
// padding of rows into the file.
func writeY4M(pad *gst.Pad, file *atomicfile.File, failures firstError) {
	w := y4mWriter{out: bufio.NewWriterSize(file, 1<<18)}
	pad.AddProbe(gst.PadProbeTypeBuffer, func(pad *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		if err := w.write(pad, info.GetBuffer()); err != nil {
			failures.report(atomicfile.Explain(file.Path(), err))
		}
		return gst.PadProbeOK
	})
}

type y4mWriter struct {
	out  *bufio.Writer // keeps its first error for Flush
	caps *gst.Caps
}

func (w *y4mWriter) write(pad *gst.Pad, buffer *gst.Buffer) error {
	if w.caps == nil {
		w.caps = pad.GetCurrentCaps()
		info, err := parseVideoCaps(w.caps)
		if err != nil {
			return err
		}
		_, _ = w.out.WriteString(y4mHeader(info, buffer.HasFlags(flagInterlaced), buffer.HasFlags(flagTopFieldFirst)))
	}
	_, _ = w.out.WriteString("FRAME\n")
	if err := (Frame{Buffer: buffer, caps: w.caps}).eachRow(func(row []byte) { _, _ = w.out.Write(row) }); err != nil {
		return err
	}
	return w.out.Flush()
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
	chroma := info.chroma
	switch {
	case info.depth > 8 && chroma == "mono":
		chroma += "16"
	case info.depth > 8:
		chroma += fmt.Sprintf("p%d", info.depth)
	}
	levels := "LIMITED"
	if info.fullRange {
		levels = "FULL"
	}
	return fmt.Sprintf("YUV4MPEG2 W%d H%d F%d:%d I%s A%d:%d C%s XCOLORRANGE=%s\n", info.Width, info.Height,
		info.Rate.Num, info.Rate.Den, fields, info.PixelShape.Num, info.PixelShape.Den, chroma, levels)
}
