package grid

import (
	"encoding/binary"
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// Read waits for the device and returns a plane's samples.
func Read(memory compute.Memory, p compute.Plane) (Grid, error) {
	content, err := download(memory, p)
	if err != nil {
		return Grid{}, err
	}
	return Tabulate(p.Size(), func(x, y int) float64 { return load(content[y*p.Stride:], p, x) }), nil
}

// Write stores a grid in a plane of its size, and leaves the bytes between its samples as they are.
func Write(memory compute.Memory, p compute.Plane, g Grid) error {
	content, err := download(memory, p)
	if err != nil {
		return err
	}
	g.Each(func(x, y int, value float64) { store(content[y*p.Stride:], p, x, value) })
	memory.Upload(p.Addr, content)
	return nil
}

// download returns the bytes from a plane's first sample to its last.
func download(memory compute.Memory, p compute.Plane) ([]byte, error) {
	last := (p.Width - 1) * p.Step
	rowBytes := map[compute.Encoding]int{
		compute.Uint8: last + 1, compute.Uint16LE: last + 2, compute.Uint16BE: last + 2,
		compute.Float32: last + 4, compute.Packed10: (last+p.Shift)/3*4 + 4,
	}[p.Encoding]
	content := make([]byte, (p.Height-1)*p.Stride+rowBytes)
	memory.Download(content, p.Addr)
	return content, memory.Wait()
}

// load returns sample x of a row that is laid out as in p.
func load(row []byte, p compute.Plane, x int) float64 {
	at := x * p.Step
	switch p.Encoding {
	case compute.Uint8:
		return float64(row[at])
	case compute.Uint16LE:
		return float64(binary.LittleEndian.Uint16(row[at:]) >> p.Shift)
	case compute.Uint16BE:
		return float64(binary.BigEndian.Uint16(row[at:]))
	case compute.Packed10:
		at += p.Shift
		return float64(binary.LittleEndian.Uint32(row[at/3*4:]) >> (at % 3 * 10) & 1023)
	default:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(row[at:])))
	}
}

// store sets sample x of a row that is laid out as in p, to the nearest code.
func store(row []byte, p compute.Plane, x int, value float64) {
	at, code := x*p.Step, uint16(math.RoundToEven(min(max(value, 0), float64(p.Max))))
	switch p.Encoding {
	case compute.Uint8:
		row[at] = byte(code)
	case compute.Uint16LE:
		binary.LittleEndian.PutUint16(row[at:], code<<p.Shift)
	case compute.Uint16BE:
		binary.BigEndian.PutUint16(row[at:], code)
	case compute.Packed10:
		at += p.Shift
		word, shift := row[at/3*4:], at%3*10
		binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)&^(1023<<shift)|uint32(code)<<shift)
	default:
		binary.LittleEndian.PutUint32(row[at:], math.Float32bits(float32(value)))
	}
}
