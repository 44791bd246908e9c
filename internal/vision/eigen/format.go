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

// The file is a header, an index in JSON, the matrix, the tables and the pictures of edges; docs/model-format.md describes it.
const (
	magic         = "MGEIGEN\n"
	formatVersion = 2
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
	Width  int          `json:"width,omitempty"`
	Height int          `json:"height,omitempty"`
	Region [4]float64   `json:"region"`
	Ratio  float64      `json:"ratio"`
	Labels []indexLabel `json:"labels"`
}

type indexLabel struct {
	Name       string   `json:"name"`
	Components int      `json:"components"`
	Threshold  float64  `json:"threshold"`
	Views      []string `json:"views"`

	// From version 2, a label has one of these.
	Outline *outline `json:"outline,omitempty"`
	Target  *Target  `json:"target,omitempty"`
}

func (x *index) size() compute.Size { return compute.Size{Width: x.Width, Height: x.Height} }

// eachFloats visits a label's lists of float32 in the file's order, with the length that each has there.
func (x *index) eachFloats(l indexLabel, visit func(list *[]float32, length int)) {
	if t := l.Target; t != nil {
		visit(&t.Fine.Basis, t.Fine.Components*t.Fine.Size().Area())
		visit(&t.Coarse.Basis, t.Coarse.Components*t.Coarse.Size().Area())
		visit(&t.Views, t.Fine.Components*len(l.Views))
	} else if l.Outline != nil {
		visit(&l.Outline.edges, outlineSize(x.size()).Area())
	}
}

// layout says where a file's parts begin, and where it ends.
type layout struct{ matrix, tables, floats, end int }

func (x *index) layOut(indexBytes int) layout {
	rows, numbers, floats := 0, 0, 0
	for _, l := range x.Labels {
		if l.Target == nil {
			rows, numbers = rows+1+l.Components, numbers+tableLength(l.Components, len(l.Views))
		}
		x.eachFloats(l, func(_ *[]float32, length int) { floats += length })
	}
	matrix := compute.RoundUp(headerBytes+indexBytes, compute.ProjectionAlign)
	tables := matrix + rows*rowLength(x.size())
	return layout{matrix, tables, tables + 8*numbers, tables + 8*numbers + 4*floats}
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged: "+format+"; copy or train it again", args...)
}

// checkHeader checks a file by its first bytes and its length, before the rest is read.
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
		Size: x.size(), image: image, ratio: x.Ratio,
		Region: area.Rect{Left: x.Region[0], Top: x.Region[1], Right: x.Region[2], Bottom: x.Region[3]},
	}
	if !m.Region.Valid() || x.invalid() {
		return nil, damaged("its index is impossible")
	}
	at := x.layOut(int(h.IndexBytes))
	if at.end != len(image) {
		return nil, damaged("its index does not fit its length")
	}
	m.matrix = image[at.matrix:at.tables]
	numbers, floats := numbersIn[float64](image[at.tables:at.floats]), numbersIn[float32](image[at.floats:])
	if slices.ContainsFunc(numbers, func(n float64) bool { return !(math.Abs(n) < 1e30) }) ||
		slices.ContainsFunc(floats, func(n float32) bool { return !(n > -1e6 && n < 1e6) }) {
		return nil, damaged("it holds an impossible number")
	}
	row := 0
	for _, l := range x.Labels {
		label := Label{Name: l.Name, Components: l.Components, Views: l.Views, Threshold: l.Threshold, Target: l.Target, outline: l.Outline, row: row}
		if l.Target == nil {
			length := tableLength(l.Components, len(l.Views))
			label.tables, row, numbers = splitTables(numbers[:length], l.Components), row+1+l.Components, numbers[length:]
		}
		x.eachFloats(l, func(list *[]float32, length int) { *list, floats = floats[:length], floats[length:] })
		m.Labels = append(m.Labels, label)
	}
	return m, nil
}

func numbersIn[T float32 | float64](content []byte) []T {
	if len(content) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&content[0])), len(content)/int(unsafe.Sizeof(T(0))))
}

func (x *index) invalid() bool {
	if len(x.Labels) == 0 {
		return true
	}
	searches, outlined := x.Labels[0].Target != nil, x.Labels[0].Outline != nil
	if searches && (outlined || x.size() != compute.Size{}) || !searches && checkSize(x.size()) != nil {
		return true
	}
	return slices.ContainsFunc(x.Labels, func(l indexLabel) bool {
		return CheckName(l.Name) != nil || l.Components < 0 || l.Components > MaxComponents || len(l.Views) == 0 || l.Threshold < 0 ||
			(l.Target != nil) != searches || (l.Outline != nil) != outlined || searches && l.Target.invalid()
	})
}

// CheckName returns an error unless a label may have that name.
func CheckName(name string) error {
	if name == "" || !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return fmt.Errorf("the label %q is empty or is not UTF-8; rename it", name)
	}
	return nil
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
	for i, l := range x.Labels {
		at.matrix += copy(image[at.matrix:], rows[i])
		at.tables += copy(image[at.tables:], compute.AsBytes(numbers[i]))
		x.eachFloats(l, func(list *[]float32, _ int) { at.floats += copy(image[at.floats:], compute.AsBytes(*list)) })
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
