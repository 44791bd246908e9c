package eigen

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// The file is a header, an index in JSON, the matrix and the tables; docs/model-format.md describes it.
const (
	magic         = "MGEIGEN\n"
	formatVersion = 1
	headerBytes   = 32
	maxIndexBytes = 64 << 20
)

type header struct {
	Magic      [8]byte
	Version    uint32
	Checksum   uint32 // of all that follows it
	FileBytes  uint64
	IndexBytes uint64
}

const checksumEnd = 16

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type index struct {
	Width  int          `json:"width"`
	Height int          `json:"height"`
	Region [4]float64   `json:"region"`
	Ratio  float64      `json:"ratio"`
	Labels []indexLabel `json:"labels"`
}

type indexLabel struct {
	Name       string   `json:"name"`
	Components int      `json:"components"`
	Threshold  float64  `json:"threshold"`
	Views      []string `json:"views"`
}

// layout says where a file's parts begin, and where it ends.
type layout struct{ matrix, tables, end int }

func (x *index) layOut(indexBytes int) layout {
	rows, numbers := 0, 0
	for _, l := range x.Labels {
		rows, numbers = rows+1+l.Components, numbers+tableLength(l.Components, len(l.Views))
	}
	matrix := compute.RoundUp(headerBytes+indexBytes, compute.ProjectionAlign)
	tables := matrix + rows*rowLength(compute.Size{Width: x.Width, Height: x.Height})
	return layout{matrix, tables, tables + 8*numbers}
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged: "+format+"; copy or train it again", args...)
}

// checkHeader judges a file by its first bytes and its length, before the rest is read.
func checkHeader(start []byte, length int64) (h header, err error) {
	if length == 0 {
		return h, errors.New("the file is empty")
	}
	if !bytes.HasPrefix([]byte(magic), start[:min(len(start), len(magic))]) {
		return h, errors.New("not an mgvision model; make one with mgvision train")
	}
	_, err = binary.Decode(start, binary.LittleEndian, &h)
	switch {
	case err == nil && h.Version > formatVersion:
		return h, fmt.Errorf("format version %d is newer than this release, which reads up to %d; update mgvision", h.Version, formatVersion)
	case h.FileBytes > MaxBytes || length > MaxBytes:
		return h, fmt.Errorf("past the limit of %d GiB for a model", MaxBytes>>30)
	case err != nil || uint64(length) < h.FileBytes:
		return h, fmt.Errorf("cut short at byte %d; copy or train it again", length)
	case uint64(length) > h.FileBytes:
		return h, damaged("%d bytes follow its end", uint64(length)-h.FileBytes)
	case h.Version == 0 || h.IndexBytes > maxIndexBytes || headerBytes+h.IndexBytes > h.FileBytes:
		return h, damaged("its header is impossible")
	}
	return h, nil
}

// parse returns the model in a file's bytes, which are aligned as for a Projection. It keeps them.
func parse(image []byte) (*Model, error) {
	h, err := checkHeader(image, int64(len(image)))
	if err != nil {
		return nil, err
	}
	if checksum(image) != h.Checksum {
		return nil, damaged("its checksum is wrong")
	}
	var x index
	if err := json.Unmarshal(image[headerBytes:][:h.IndexBytes], &x); err != nil {
		return nil, damaged("its index cannot be read (%v)", err)
	}
	m := &Model{
		Size: compute.Size{Width: x.Width, Height: x.Height}, image: image, ratio: x.Ratio,
		Region: area.Rect{Left: x.Region[0], Top: x.Region[1], Right: x.Region[2], Bottom: x.Region[3]},
	}
	if checkSize(m.Size) != nil || !m.Region.Valid() || len(x.Labels) == 0 || slices.ContainsFunc(x.Labels, indexLabel.invalid) {
		return nil, damaged("its index is impossible")
	}
	at := x.layOut(int(h.IndexBytes))
	if at.end != len(image) {
		return nil, damaged("its index does not fit its length")
	}
	m.matrix = image[at.matrix:at.tables]
	numbers := unsafe.Slice((*float64)(unsafe.Pointer(&image[at.tables])), (at.end-at.tables)/8)
	if slices.ContainsFunc(numbers, func(n float64) bool { return !(math.Abs(n) < 1e30) }) {
		return nil, damaged("it holds an impossible number")
	}
	row := 0
	for _, l := range x.Labels {
		length := tableLength(l.Components, len(l.Views))
		m.Labels = append(m.Labels, Label{l.Name, l.Components, l.Views, l.Threshold, row, splitTables(numbers[:length], l.Components)})
		row, numbers = row+1+l.Components, numbers[length:]
	}
	return m, nil
}

func (l indexLabel) invalid() bool {
	return !validName(l.Name) || l.Components < 0 || l.Components > MaxComponents || len(l.Views) == 0 || l.Threshold < 0
}

func validName(name string) bool {
	return name != "" && utf8.ValidString(name) && !strings.ContainsRune(name, 0)
}

func checkSize(size compute.Size) error {
	if min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > MaxSide {
		return fmt.Errorf("a model's size must be from 1 to %d a side, not %dx%d", MaxSide, size.Width, size.Height)
	}
	return nil
}

// assemble returns the model that has that index, and those rows and tables for each label.
func assemble(x *index, rows [][]byte, numbers [][]float64) (*Model, error) {
	text, err := json.Marshal(x)
	if err != nil {
		return nil, err
	}
	at := x.layOut(len(text))
	if at.end > MaxBytes || len(text) > maxIndexBytes {
		return nil, errTooLarge
	}
	image, err := allocate(at.end)
	if err != nil {
		return nil, err
	}
	copy(image[headerBytes:], text)
	for i := range x.Labels {
		at.matrix += copy(image[at.matrix:], rows[i])
		at.tables += copy(image[at.tables:], compute.AsBytes(numbers[i]))
	}
	_, _ = binary.Encode(image, binary.LittleEndian, header{[8]byte([]byte(magic)), formatVersion, 0, uint64(at.end), uint64(len(text))}) // it fits
	seal(image)
	return adopt(image)
}

var errTooLarge = fmt.Errorf("the model would pass the limit of %d GiB, or of %d MiB of names; use a smaller size, or fewer components or labels",
	MaxBytes>>30, maxIndexBytes>>20)

func seal(image []byte) {
	binary.LittleEndian.PutUint32(image[checksumEnd-4:], checksum(image))
}

// checksum goes in pieces, because Go cannot interrupt one, and a collection would stop every stream until it ends.
func checksum(image []byte) (sum uint32) {
	for piece := range slices.Chunk(image[checksumEnd:], 1<<20) {
		sum = crc32.Update(sum, castagnoli, piece)
	}
	return sum
}
