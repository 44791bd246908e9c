package picture

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image/png"
	"io"
)

const (
	pngMagic = "\x89PNG\r\n\x1a\n"

	// maxMetadata bounds one piece of metadata. A larger one is left out.
	maxMetadata = 8 << 20
)

// readPNGHeader reads the chunks besides the pixels. It leaves damage for the
// decoder to report.
func readPNGHeader(r *bufio.Reader) (header, error) {
	var h header
	_, err := r.Discard(len(pngMagic))
	for err == nil {
		var start [8]byte
		if _, err = io.ReadFull(r, start[:]); err != nil {
			break
		}
		size, name := int64(binary.BigEndian.Uint32(start[:])), string(start[4:])
		var data []byte
		if size <= maxMetadata && name != "IDAT" {
			data, err = io.ReadAll(io.LimitReader(r, size))
		}
		if err == nil {
			_, err = io.CopyN(io.Discard, r, size-int64(len(data))+crc32.Size)
		}
		switch name {
		case "acTL":
			if len(data) >= 4 && binary.BigEndian.Uint32(data) > 1 {
				return h, errors.New("an animated PNG, which cannot be read whole; convert it to a video or a TIFF stack")
			}
		case "eXIf":
			h.takeEXIF(data)
		case "iCCP":
			h.profile = inflateProfile(data)
		case "tEXt", "zTXt", "iTXt":
			h.pngText = true
			fallthrough
		case "gAMA", "cHRM", "sRGB", "cICP", "pHYs":
			if data != nil && len(h.pngChunks) < maxMetadata {
				h.pngChunks = appendChunk(h.pngChunks, name, xmpOrientation.ReplaceAll(data, []byte("${1}1")))
			}
		}
	}
	return h, nil //nolint:nilerr // the decoder reports damage
}

// inflateProfile unpacks an iCCP chunk: a name, two zeros and a zlib stream.
func inflateProfile(chunk []byte) []byte {
	_, packed, _ := bytes.Cut(chunk, []byte{0, 0})
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	profile, err := io.ReadAll(io.LimitReader(r, maxMetadata))
	if err != nil || len(profile) == maxMetadata {
		return nil
	}
	return profile
}

func appendChunk(dst []byte, name string, data []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(data)))
	start := len(dst)
	dst = append(append(dst, name...), data...)
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

func deflate(data []byte) []byte {
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // the level is valid, and higher ones gain little on photographs
	_, _ = z.Write(data)                                 // a bytes.Buffer takes everything
	_ = z.Close()
	return packed.Bytes()
}

func writePNG(w *Writer, p *Picture) error {
	var file bytes.Buffer
	if err := png.Encode(&file, p.Image()); err != nil {
		return err
	}
	var profile, exif []byte
	if p.Metadata.exif != nil {
		exif = appendChunk(nil, "eXIf", p.Metadata.exif)
	}
	if icc := p.profile(); icc != nil {
		profile = appendChunk(nil, "iCCP", append([]byte("ICC profile\x00\x00"), deflate(icc)...))
	}
	const afterIHDR = len(pngMagic) + 8 + 13 + crc32.Size
	return w.writeAll(file.Next(afterIHDR), profile, exif, p.Metadata.pngChunks, file.Bytes())
}
