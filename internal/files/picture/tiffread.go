package picture

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"golang.org/x/image/tiff"
)

// tiffPages lists a TIFF's pages without its thumbnails, and checks that they
// are all readable and alike.
func tiffPages(r *io.SectionReader) ([]page, error) {
	file, offset, err := openTIFF(r)
	if err != nil {
		return nil, err
	}
	var pages []page
	var first tiffDirectory
	for seen := map[uint32]bool{}; offset != 0; {
		if seen[offset] {
			return nil, undecodable(errors.New("its pages form a loop"))
		}
		seen[offset] = true
		dir, err := file.directory(offset)
		if err != nil {
			return nil, err
		}
		offset = dir.next
		if thumbnail := dir.number(tagSubfileType)&1 != 0; thumbnail {
			continue
		}
		if len(pages) == 0 {
			first = dir
		}
		if err := dir.check(); err != nil {
			if len(pages) > 0 {
				err = fmt.Errorf("page %d: %w", len(pages)+1, err)
			}
			return nil, err
		}
		if dir.shape() != first.shape() {
			return nil, fmt.Errorf("page %d is %s, but page 1 is %s; save the pages as a folder of pictures", len(pages)+1, dir.shape(), first.shape())
		}
		pages = append(pages, dir.decode)
	}
	if len(pages) == 0 {
		return nil, errors.New("no full-size page, as in a camera's raw file; export it as PNG or plain TIFF")
	}
	if images := first.imageJCount(); images > len(pages) {
		return nil, fmt.Errorf("an ImageJ stack of %d pictures with a directory for only %d; save it as an image sequence and pass the folder", images, len(pages))
	}
	return pages, nil
}

func (d tiffDirectory) check() error {
	switch {
	case d.number(tagSampleFormat) > 1:
		return errors.New("signed or floating-point samples cannot be read; convert them to unsigned 16 bits")
	case d.number(tagPlanar) == 2 && d.number(tagSamplesPerPixel) > 1:
		// The decoder would take the planes for interleaved samples.
		return errors.New("colors in separate planes cannot be read; save it with interleaved samples")
	}
	config, err := tiff.DecodeConfig(d.asFirstPage())
	if err != nil {
		return undecodable(err)
	}
	return checkSize(config.Width, config.Height)
}

// shape describes what the pages of a stack must share.
func (d tiffDirectory) shape() string {
	return fmt.Sprintf("%dx%d with %dx%d bits a pixel", d.number(tagWidth), d.number(tagHeight),
		max(d.number(tagSamplesPerPixel), 1), max(d.number(tagBitsPerSample), 1))
}

var imageJImages = regexp.MustCompile(`(?m)^images=(\d+)`)

// imageJ returns the description in which ImageJ keeps a stack's axes and
// units, if there is one.
func (d tiffDirectory) imageJ() tiffField {
	if f := d.field(tagDescription); bytes.HasPrefix(f.data, []byte("ImageJ=")) {
		return f
	}
	return tiffField{}
}

// imageJCount returns how many pictures ImageJ says that the file holds. In a
// large stack it writes a directory for the first alone.
func (d tiffDirectory) imageJCount() int {
	match := imageJImages.FindSubmatch(d.imageJ().data)
	if match == nil {
		return 0
	}
	count, _ := strconv.Atoi(string(match[1])) // too many digits give the largest int
	return count
}

func (d tiffDirectory) decode() (*Picture, error) {
	h := header{orientation: d.number(tagOrientation)}
	h.profile = d.field(tagProfile).data
	x, y := d.field(tagXResolution), d.field(tagYResolution)
	if h.orientation >= 5 {
		x.tag, y.tag = tagYResolution, tagXResolution
	}
	for _, f := range []tiffField{d.imageJ(), x, y, d.field(tagResolutionUnit)} {
		if f.data != nil {
			h.tiffFields = append(h.tiffFields, f)
		}
	}
	return h.finish(tiff.Decode(d.asFirstPage()))
}

// asFirstPage returns a view of the file whose header points at d, because the
// decoder reads the first page only.
func (d tiffDirectory) asFirstPage() io.Reader {
	return io.NewSectionReader(repointed(d), 0, d.file.Size())
}

type repointed tiffDirectory

func (r repointed) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	var pointer [4]byte // bytes 4 to 7 of the file
	r.file.order.PutUint32(pointer[:], r.offset)
	for at := max(offset, 4); at < min(offset+int64(n), 8); at++ {
		p[at-offset] = pointer[at-4]
	}
	return n, err
}
