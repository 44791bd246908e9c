package flowfile

import (
	"encoding/binary"
	"fmt"
	"io"
)

// npyHeader returns a header of NumPy's format 1.0. Its length is the same for
// every shape, so that one can be written over another.
func npyHeader(shape string) []byte {
	const magic, textBytes = "\x93NUMPY\x01\x00", 118 // 128 in all; the data must start at a multiple of 64
	header := binary.LittleEndian.AppendUint16([]byte(magic), textBytes)
	return fmt.Appendf(header, "%-*s\n", textBytes-1, "{'descr': '<f4', 'fortran_order': False, 'shape': ("+shape+"), }")
}

// WriteNpy writes f as a NumPy array of H×W×2 float32.
func WriteNpy(w io.Writer, f Field) error {
	return writeField(w, npyHeader(fmt.Sprintf("%d, %d, 2", f.Height, f.Width)), f)
}

// Stack writes fields, as they come, to a NumPy array of N×H×W×2 float32.
type Stack struct {
	out                  io.WriterAt
	count, width, height int
}

// NewStack returns a Stack that writes from the start of out.
func NewStack(out io.WriterAt) *Stack { return &Stack{out: out} }

// Add appends a field, which must have the size of the first. The array is
// valid after each call.
func (s *Stack) Add(f Field) error {
	if s.count > 0 && (f.Width != s.width || f.Height != s.height) {
		return fmt.Errorf("field %d is %dx%d and those before it are %dx%d, which one array cannot hold; write .flo files",
			s.count, f.Width, f.Height, s.width, s.height)
	}
	header := npyHeader(fmt.Sprintf("%d, %d, %d, 2", s.count+1, f.Height, f.Width))
	if err := writeField(io.NewOffsetWriter(s.out, int64(len(header)+s.count*4*len(f.Vectors))), nil, f); err != nil {
		return err
	}
	s.count, s.width, s.height = s.count+1, f.Width, f.Height
	_, err := s.out.WriteAt(header, 0)
	return err
}
