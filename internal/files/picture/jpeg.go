package picture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"slices"
)

const (
	jpegQuality = 95

	markerScan = 0xda
	markerEXIF = 0xe1
	markerICC  = 0xe2

	exifPrefix = "Exif\x00\x00"
	iccPrefix  = "ICC_PROFILE\x00" // then the part's number and the count of parts, a byte each
)

// readJPEGHeader reads the segments before the pixels. It leaves damage for
// the decoder to report.
func readJPEGHeader(r *bufio.Reader) (header, error) {
	var h header
	for {
		marker, data := nextSegment(r)
		if marker == markerScan {
			return h, nil
		}
		if exif, ok := bytes.CutPrefix(data, []byte(exifPrefix)); ok && marker == markerEXIF && h.orientation == 0 {
			h.orientation = exifOrientation(exif)
		}
		if part, ok := bytes.CutPrefix(data, []byte(iccPrefix)); ok && marker == markerICC && len(part) > 2 {
			h.profile = append(h.profile, part[2:]...)
		}
	}
}

// nextSegment returns the next segment that has a body, or markerScan when
// there are no more.
func nextSegment(r *bufio.Reader) (marker byte, data []byte) {
	for previous := byte(0); ; previous = marker {
		var err error
		if marker, err = r.ReadByte(); err != nil {
			return markerScan, nil
		}
		bodiless := marker <= 1 || marker == 0xff || marker >= 0xd0 && marker <= 0xd9
		if previous == 0xff && !bodiless {
			break
		}
	}
	var size uint16
	if binary.Read(r, binary.BigEndian, &size) != nil || size < 2 {
		return markerScan, nil
	}
	data = make([]byte, size-2)
	if _, err := io.ReadFull(r, data); err != nil {
		return markerScan, nil
	}
	return marker, data
}

// exifOrientation returns the orientation in an EXIF block, or 0 for none.
func exifOrientation(exif []byte) int {
	file, first, err := openTIFF(io.NewSectionReader(bytes.NewReader(exif), 0, int64(len(exif))))
	if err != nil {
		return 0
	}
	dir, err := file.directory(first)
	if err != nil {
		return 0
	}
	return dir.number(tagOrientation)
}

func writeJPEG(w *Writer, p *Picture) error {
	rect := image.Rect(0, 0, p.Width, p.Height)
	var img image.Image
	if p.Format.Gray() {
		img = &image.Gray{Pix: p.samples(1, 8), Stride: p.Width, Rect: rect}
	} else {
		// The encoder ignores an RGBA image's alpha, so colors stay straight.
		img = &image.RGBA{Pix: p.samples(4, 8), Stride: 4 * p.Width, Rect: rect}
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: jpegQuality}); err != nil {
		return err
	}
	return w.writeAll(file.Next(2), profileSegments(p.profile()), file.Bytes())
}

func profileSegments(profile []byte) []byte {
	const overhead = 2 + len(iccPrefix) + 2
	parts := slices.Collect(slices.Chunk(profile, 0xffff-overhead))
	if len(parts) > 0xff {
		return nil
	}
	var segments []byte
	for i, part := range parts {
		segments = binary.BigEndian.AppendUint16(append(segments, 0xff, markerICC), uint16(overhead+len(part)))
		segments = append(append(segments, iccPrefix...), byte(i+1), byte(len(parts)))
		segments = append(segments, part...)
	}
	return segments
}
