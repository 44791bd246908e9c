package picture

import (
	"bufio"
	"errors"
	"fmt"
	"image/color"
	"io"
)

// netpbmScanner reads numbers and keeps the first error.
type netpbmScanner struct {
	*bufio.Reader
	err error
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

func (s *netpbmScanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// text returns the next byte outside a comment. A comment counts as its line end.
func (s *netpbmScanner) text() (byte, error) {
	c, err := s.ReadByte()
	for inComment := c == '#'; err == nil && inComment; inComment = c != '\n' && c != '\r' {
		c, err = s.ReadByte()
	}
	return c, err
}

// decimal reads a number and the one space that ends it.
func (s *netpbmScanner) decimal() int {
	value, digits := 0, 0
	for s.err == nil {
		c, err := s.text()
		switch {
		case digits > 0 && (isSpace(c) || errors.Is(err, io.EOF)):
			return value
		case err != nil:
			s.fail(err)
		case c >= '0' && c <= '9' && value < 1e8:
			value, digits = 10*value+int(c-'0'), digits+1
		case !isSpace(c):
			s.fail(fmt.Errorf("%q where a number or a space belongs", c))
		}
	}
	return 0
}

func (s *netpbmScanner) byte1() int {
	c, err := s.ReadByte()
	s.fail(err)
	return int(c)
}

func (s *netpbmScanner) byte2() int {
	high := s.byte1()
	return high<<8 | s.byte1()
}

// decodeNetpbm reads a P2, P3, P5 or P6 file, and scales it to full range.
func decodeNetpbm(r *bufio.Reader) (*Picture, error) {
	s := &netpbmScanner{Reader: r}
	kind := byte(s.byte2())
	width, height, white := s.decimal(), s.decimal(), s.decimal()
	if white < 1 || white > 0xffff {
		s.fail(fmt.Errorf("a maxval of %d, outside 1 to 65535", white))
	}
	if s.err != nil {
		return nil, undecodable(s.err)
	}
	format, next, full := Gray8, s.byte1, uint32(0xff)
	if white > 0xff {
		format, next, full = Gray16, s.byte2, 0xffff
	}
	if kind == '3' || kind == '6' {
		format = map[Format]Format{Gray8: RGB, Gray16: ARGB64}[format]
	}
	if kind == '2' || kind == '3' {
		next = s.decimal
	}
	p, err := New(format, width, height)
	if err != nil {
		return nil, err
	}
	p.Metadata.netpbmWhite = white

	sample := func() uint16 {
		v := uint32(min(next(), white))
		return uint16((v*full + uint32(white)/2) / uint32(white) * (0xffff / full))
	}
	for y := range height {
		row := p.Row(y)
		for x := range width {
			c := color.NRGBA64{R: sample(), A: 0xffff}
			if !format.Gray() {
				c.G, c.B = sample(), sample()
			}
			format.put(row, x, c)
		}
		if s.err != nil {
			return nil, undecodable(s.err)
		}
	}
	if s.anotherPicture() {
		return nil, errors.New("several pictures in one file; split it, or convert it to a TIFF stack")
	}
	return p, nil
}

func (s *netpbmScanner) anotherPicture() bool {
	for {
		if c, err := s.text(); err != nil || !isSpace(c) {
			return c == 'P'
		}
	}
}

func writePGM(w *Writer, p *Picture) error {
	if !p.Format.Gray() {
		return errors.New("PGM holds no color; end the name in .ppm or .png")
	}
	return writeNetpbm(w, p, "P5", 1)
}

func writePPM(w *Writer, p *Picture) error { return writeNetpbm(w, p, "P6", 3) }

func writePNM(w *Writer, p *Picture) error {
	if p.Format.Gray() {
		return writePGM(w, p)
	}
	return writePPM(w, p)
}

func writeNetpbm(w *Writer, p *Picture, magic string, channels int) error {
	white := p.Metadata.netpbmWhite
	if white == 0 {
		white = 1<<p.Format.Depth() - 1
	}
	file := fmt.Appendf(nil, "%s\n%d %d\n%d\n", magic, p.Width, p.Height, white)
	for y := range p.Height {
		file = p.appendRow(file, y, channels, white)
	}
	return w.writeAll(file)
}
