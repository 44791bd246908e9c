package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"
)

var netpbmFiles = []struct {
	file   string
	format Format
	row    string
}{
	{"P2\n# a comment\n3 1 # another\n15\n0 1\n15", Gray8, "\x00\x11\xff"},
	{"P3 1 1 255 1 2 3\n", RGB, "\x01\x02\x03"},
	{"P5\r\n2 1\n255\n\n#", Gray8, "\n#"},
	{"P5 2 1 1023\n\x00\x00\x03\xff", Gray16, "\x00\x00\xff\xff"},
	{"P6 1 1 65535\n\x01\x01\x02\x02\x03\x03", ARGB64, "\xff\xff\x01\x01\x02\x02\x03\x03"},
}

func TestNetpbmVariants(t *testing.T) {
	for _, c := range netpbmFiles {
		if p := must(decode([]byte(c.file)))[0]; p.Format != c.format || string(p.Row(0)) != c.row {
			t.Errorf("%q gave %s %q; want %s %q", c.file, p.Format, p.Row(0), c.format, c.row)
		}
	}
}

func TestNetpbmKeepsItsMaxval(t *testing.T) {
	for _, white := range []int{1, 100, 254, 256, 4095, 65534} {
		file := fmt.Appendf(nil, "P5\n256 256\n%d\n", white)
		for v := range 1 << 16 {
			if white > 0xff {
				file = binary.BigEndian.AppendUint16(file, uint16(v%(white+1)))
			} else {
				file = append(file, byte(v%(white+1)))
			}
		}
		if !bytes.Equal(encode(t, "a.pgm", must(decode(file))...), file) {
			t.Errorf("a file with maxval %d changed", white)
		}
	}
}

func TestNetpbmRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"P5 2 2 255\nabc":              "cut short",
		"P5 2 2":                       "cut short",
		"P5 1 1 0\na":                  "maxval of 0",
		"P2 1 1 255 x":                 "where a number",
		"P5 0 1 255\n":                 "no pixels",
		"P5 16385 1 255\n":             "limit of 16384",
		"P5 99999999999999999 1 255\n": "where a number",
		"P5 1 1 255\naP5 1 1 255\nb":   "several pictures",
	} {
		_, err := decode([]byte(file))
		wantError(t, err, want)
	}
}

func FuzzNetpbm(f *testing.F) {
	for _, c := range netpbmFiles {
		f.Add([]byte(c.file))
	}
	f.Fuzz(checkDecode)
}
