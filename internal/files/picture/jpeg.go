package picture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"regexp"
	"slices"
)

const (
	jpegQuality = 95

	markerScan    = 0xda
	markerJFIF    = 0xe0
	markerEXIF    = 0xe1 // and XMP
	markerICC     = 0xe2
	markerIPTC    = 0xed
	markerComment = 0xfe

	maxSegment = 0xffff - 2

	iccPrefix = "ICC_PROFILE\x00" // then the part's number and the count of parts, a byte each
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
		switch {
		case marker == markerEXIF && bytes.HasPrefix(data, []byte(exifPrefix)):
			h.takeEXIF(data)
		case marker == markerICC && bytes.HasPrefix(data, []byte(iccPrefix)) && len(data) > len(iccPrefix)+2:
			h.profile = append(h.profile, data[len(iccPrefix)+2:]...)
		case marker == markerJFIF && bytes.HasPrefix(data, []byte("JFIF")):
			h.jfif = appendSegment(nil, marker, data)
		case len(h.jpegSegments) > maxMetadata:
		case marker == markerEXIF:
			h.jpegSegments = appendSegment(h.jpegSegments, marker, xmpOrientation.ReplaceAll(data, []byte("${1}1")))
		case marker == markerIPTC, marker == markerComment:
			h.jpegSegments = appendSegment(h.jpegSegments, marker, data)
		}
	}
}

var xmpOrientation = regexp.MustCompile(`(tiff:Orientation(?:=["']|>))\d`)

func appendSegment(dst []byte, marker byte, data []byte) []byte {
	return append(binary.BigEndian.AppendUint16(append(dst, 0xff, marker), uint16(len(data)+2)), data...)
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
	var exif []byte
	if p.Metadata.exif != nil && fitsJPEG(p.Metadata.exif) {
		exif = appendSegment(nil, markerEXIF, slices.Concat([]byte(exifPrefix), p.Metadata.exif))
	}
	return w.writeAll(file.Next(2), p.Metadata.jfif, exif, profileSegments(p.profile()), p.Metadata.jpegSegments, file.Bytes())
}

func fitsJPEG(exif []byte) bool { return len(exifPrefix)+len(exif) <= maxSegment }

func profileSegments(profile []byte) []byte {
	parts := slices.Collect(slices.Chunk(profile, maxSegment-len(iccPrefix)-2))
	if len(parts) > 0xff {
		return nil
	}
	var segments []byte
	for i, part := range parts {
		segments = appendSegment(segments, markerICC, slices.Concat([]byte(iccPrefix), []byte{byte(i + 1), byte(len(parts))}, part))
	}
	return segments
}
