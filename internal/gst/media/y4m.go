package media

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
)

// y4mReader reads the frames of a YUV4MPEG2 stream.
type y4mReader struct {
	in     *bufio.Reader
	depth  int
	frames int
	row    []byte
}

func openY4M(in *bufio.Reader) (rawLayout, error) {
	line, err := in.ReadSlice('\n')
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		return rawLayout{}, errors.New("the Y4M header has no end")
	} else if err != nil {
		return rawLayout{}, err
	}
	caps, depth, err := parseY4MHeader(string(line))
	return rawLayout{caps: caps, depth: depth, next: (&y4mReader{in: in, depth: depth}).next}, err
}

func (r *y4mReader) next(frame Frame) (end time.Duration, err error) {
	switch line, err := r.in.ReadSlice('\n'); {
	case errors.Is(err, io.EOF) && len(line) > 0:
		return 0, io.ErrUnexpectedEOF
	case err != nil && !errors.Is(err, bufio.ErrBufferFull):
		return 0, err
	case err != nil || !strings.HasPrefix(string(line), "FRAME"):
		return 0, errors.New("damaged: a Y4M frame does not start where the header has it start")
	}
	shift := frame.Info.depth - r.depth
	err = frame.eachSampleRow(writing, func(row sampleRow) error {
		if row.step == row.size && shift == 0 {
			_, err := io.ReadFull(r.in, row.data)
			return err
		}
		r.row = slices.Grow(r.row[:0], 2*row.count)[:2*row.count]
		_, err := io.ReadFull(r.in, r.row)
		for x := range row.count {
			binary.LittleEndian.PutUint16(row.data[x*row.step:], binary.LittleEndian.Uint16(r.row[2*x:])<<shift)
		}
		return err
	})
	if r.frames++; errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return frame.Info.Rate.timeOf(r.frames), err
}

// writeY4M writes the frames that reach pad, with that many bits a sample, and sends its first error to failures.
func writeY4M(pad *gst.Pad, out destination, depth int, failures firstError) {
	w := y4mWriter{out: bufio.NewWriterSize(out, 1<<18), depth: depth}
	pad.AddProbe(gst.PadProbeTypeBuffer, func(pad *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		if err := w.write(pad, info.GetBuffer()); err != nil {
			failures.report(atomicfile.Explain(out.name, err))
		}
		return gst.PadProbeOK
	})
}

type y4mWriter struct {
	out          *bufio.Writer // keeps its first error for Flush
	caps         *gst.Caps
	depth, shift int
	row          []byte
}

func (w *y4mWriter) write(pad *gst.Pad, buffer *gst.Buffer) error {
	if w.caps == nil {
		w.caps = pad.GetCurrentCaps()
		info, err := parseVideoCaps(w.caps)
		if err != nil {
			return err
		}
		w.shift, info.depth = info.depth-w.depth, w.depth
		_, _ = w.out.WriteString(y4mHeader(info, buffer.HasFlags(flagInterlaced), buffer.HasFlags(flagTopFieldFirst)))
	}
	_, _ = w.out.WriteString("FRAME\n")
	err := Frame{Buffer: buffer, caps: w.caps}.eachSampleRow(reading, func(row sampleRow) error {
		if row.step != row.size || w.shift != 0 {
			w.row = w.row[:0]
			for x := range row.count {
				rounded := (int(binary.LittleEndian.Uint16(row.data[x*row.step:])) + 1<<w.shift>>1) >> w.shift
				w.row = binary.LittleEndian.AppendUint16(w.row, uint16(min(rounded, 1<<w.depth-1)))
			}
			row.data = w.row
		}
		_, err := w.out.Write(row.data)
		return err
	})
	if err != nil {
		return err
	}
	return w.out.Flush()
}
