package movie

import (
	"bytes"
	"encoding/binary"
	"io"
	"iter"
	"math/bits"
	"slices"
)

// element is an EBML element. Its content is a view of the file.
type element struct {
	id         uint64
	start, end int64 // of the whole element, within its parent's content
	*io.SectionReader
}

// children returns the elements in a content, up to the first that is damaged.
// One of unknown size, as a live recording has, takes the rest.
func children(content *io.SectionReader) iter.Seq[element] {
	return func(yield func(element) bool) {
		for at := int64(0); at < content.Size(); {
			var head [16]byte
			if n, _ := content.ReadAt(head[:], at); n < 2 { // a short read leaves zeros
				return
			}
			idBytes := bits.LeadingZeros8(head[0]) + 1
			if idBytes > 4 || head[idBytes] == 0 {
				return
			}
			length := bits.LeadingZeros8(head[idBytes]) + 1
			size := int64(number(head[idBytes:][:length]) &^ (1 << (7 * length)))
			first := at + int64(idBytes+length)
			if size = min(size, content.Size()-first); size < 0 {
				return
			}
			if !yield(element{number(head[:idBytes]), at, first + size, io.NewSectionReader(content, first, size)}) {
				return
			}
			at = first + size
		}
	}
}

func (e element) children() iter.Seq[element] { return children(e.SectionReader) }

// child returns the first with that id, or one without content.
func (e element) child(id uint64) element {
	for c := range e.children() {
		if c.id == id {
			return c
		}
	}
	return element{SectionReader: io.NewSectionReader(e, 0, 0)}
}

func (e element) bytes() []byte {
	if e.Size() > maxHeader {
		return nil
	}
	data := make([]byte, e.Size())
	n, _ := e.ReadAt(data, 0) // what is cut short stays so
	return data[:n]
}

func (e element) number() uint64 { return number(e.bytes()) }
func (e element) text() string   { return string(bytes.TrimRight(e.bytes(), "\x00")) }

// encodedWithout returns the element's children, but for some.
func (e element) encodedWithout(ids ...uint64) (content []byte) {
	for c := range e.children() {
		if !slices.Contains(ids, c.id) {
			content = append(content, encode(c.id, c.bytes())...)
		}
	}
	return content
}

func number(data []byte) (n uint64) {
	for _, b := range data {
		n = n<<8 | uint64(b)
	}
	return n
}

// sizeBytes is the length in which encode writes every size.
const sizeBytes = 4

func encode(id uint64, parts ...[]byte) []byte {
	content := slices.Concat(parts...)
	head := bytes.TrimLeft(binary.BigEndian.AppendUint64(nil, id), "\x00")
	return append(binary.BigEndian.AppendUint32(head, 1<<(7*sizeBytes)|uint32(len(content))), content...)
}

func encodeNumber(id, n uint64) []byte { return encode(id, binary.BigEndian.AppendUint64(nil, n)) }

func encodeFlag(id uint64, set bool) []byte {
	if set {
		return encode(id, []byte{1})
	}
	return encode(id, []byte{0})
}
