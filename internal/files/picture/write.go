package picture

import (
	"fmt"
	"image"
	"os"
	"slices"

	"github.com/mgvision/mgvision/internal/files/tiff"
)

// Extensions lists, for messages, the file name endings that a Writer knows.
const Extensions = ".png, .tif, .jpg, .pgm or .ppm"

// A fileType is a file format that can be written.
type fileType struct {
	name  string
	depth int
	alpha bool
	stack bool
	exif  bool
	icc   bool
	write func(*Writer, *Picture) error
}

var (
	pngType  = fileType{name: "PNG", depth: 16, alpha: true, exif: true, icc: true, write: writePNG}
	jpegType = fileType{name: "JPEG", depth: 8, exif: true, icc: true, write: writeJPEG}
	tiffType = fileType{name: "TIFF", depth: 16, alpha: true, stack: true, icc: true, write: writeTIFF}

	fileTypes = map[string]fileType{
		".png":  pngType,
		".gif":  {name: "GIF", depth: 8, alpha: true, stack: true, write: writeGIF},
		".jpg":  jpegType,
		".jpeg": jpegType,
		".tif":  tiffType,
		".tiff": tiffType,
		".pgm":  {name: "PGM", depth: 16, write: writePGM},
		".ppm":  {name: "PPM", depth: 16, write: writePPM},
		".pnm":  {name: "PNM", depth: 16, write: writePNM},
	}
)

// CanWrite reports whether path's extension, in any case, names a format that
// a Writer knows.
func CanWrite(path string) bool {
	_, ok := fileTypes[extension(path)]
	return ok
}

// Writer encodes a known number of pictures as one file, a page at a time.
type Writer struct {
	out         *os.File
	kind        fileType
	pages, left int

	tiff      *tiff.Writer
	gifFrames []*image.Paletted
}

// NewWriter returns a Writer of the format that name's extension asks for.
// The file is complete after that many calls of Write. Close the Writer after use.
func NewWriter(out *os.File, name string, pages int) (*Writer, error) {
	kind, ok := fileTypes[extension(name)]
	if !ok {
		return nil, fmt.Errorf("the extension names no picture format; end the name in %s", Extensions)
	}
	if pages > 1 && !kind.stack {
		return nil, fmt.Errorf("%s holds one picture, and the stack has %d; end the name in .tif", kind.name, pages)
	}
	return &Writer{out: out, kind: kind, pages: pages, left: pages}, nil
}

// Losses says what the format cannot keep of p, a sentence for each thing.
func (w *Writer) Losses(p *Picture) []string {
	losses := slices.Clone(p.Metadata.losses)
	if depth := p.Format.Depth(); depth > w.kind.depth {
		losses = append(losses, fmt.Sprintf("%s holds %d of the picture's %d bits; .png and .tif keep them all", w.kind.name, w.kind.depth, depth))
	}
	if !w.kind.alpha && !p.Opaque() {
		losses = append(losses, w.kind.name+" holds no transparency; .png and .tif keep it")
	}
	m := p.Metadata
	if m.exif != nil && (!w.kind.exif || w.kind.name == jpegType.name && !fitsJPEG(m.exif)) {
		losses = append(losses, "EXIF is not kept; .png keeps it")
	}
	if len(m.profile) > 0 && p.profile() == nil {
		losses = append(losses, "the ICC profile is for other channels than the result has, and is not kept")
	} else if len(m.profile) > 0 && !w.kind.icc {
		losses = append(losses, w.kind.name+" holds no ICC profile; .png and .tif keep it")
	}
	if m.pngText && w.kind.name != pngType.name {
		losses = append(losses, "the PNG's text is not kept; .png keeps it")
	}
	if m.jpegSegments != nil && w.kind.name != jpegType.name {
		losses = append(losses, "the JPEG's XMP, IPTC and comments are not kept; .jpg keeps them")
	}
	if m.gif != nil && w.pages > 1 && w.kind.name == tiffType.name {
		losses = append(losses, "TIFF holds no timing; .gif keeps it")
	}
	return losses
}

// Close releases what the encoder holds, and leaves the file open.
func (w *Writer) Close() {
	if w.tiff != nil {
		w.tiff.Close()
	}
}

// Encode writes one picture in the format that name's extension asks for.
func Encode(out *os.File, name string, p *Picture) error {
	w, err := NewWriter(out, name, 1)
	if err != nil {
		return err
	}
	defer w.Close()
	return w.Write(p)
}

// Write encodes the next page.
func (w *Writer) Write(p *Picture) error {
	if w.left < 1 {
		return fmt.Errorf("more pages than the %s file was opened for", w.kind.name)
	}
	w.left--
	return w.kind.write(w, p)
}

// writeAll writes the parts one after another.
func (w *Writer) writeAll(parts ...[]byte) error {
	for _, part := range parts {
		if _, err := w.out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// profile returns p's ICC profile if it describes samples like p's. That of a
// CMYK file, for one, does not describe the RGB picture read from it.
func (p *Picture) profile() []byte {
	space := "RGB "
	if p.Format.Gray() {
		space = "GRAY"
	}
	if icc := p.Metadata.profile; len(icc) >= 20 && string(icc[16:20]) == space {
		return icc
	}
	return nil
}
