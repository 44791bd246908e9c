package parity

import (
	"fmt"

	"github.com/mgvision/mgvision/internal/compute"
)

func pixelCases() []Case {
	var cases []Case
	for _, format := range compute.Formats {
		for _, size := range []compute.Size{{Width: 1, Height: 1}, {Width: 16, Height: 2}, quickSize, {Width: 989, Height: 3}} {
			cases = append(cases, Case{
				Name:  fmt.Sprintf("convert/%s/%dx%d", format.Name, size.Width, size.Height),
				Quick: size == quickSize && (format.Name == "NV12" || format.Name == "v210"),
				run:   func(b *bench) { convert(b, format, size) },
			})
		}
	}
	for _, size := range sizes {
		cases = append(cases, Case{fmt.Sprintf("mix/%dx%d", size.Width, size.Height), size == quickSize, func(b *bench) { mix(b, size) }})
	}
	return cases
}

// convert reads and then writes each component of a frame; no other bit of it may change.
func convert(b *bench, format *compute.Format, size compute.Size) {
	frame, copied := b.frame(format, size), b.frame(format, size)
	for i := range format.Colors {
		component := frame.Color(i)
		samples := b.floats(component.Size())
		b.Mix(compute.Convert(samples, component))
		b.expect("samples", samples, tolerance{})
		b.Mix(compute.Convert(component, b.uniform(component.Size(), -20, float64(format.Max()+20))))
	}
	for plane := range format.Planes() {
		b.Copy(compute.Copy{Out: copied.Bytes(plane), In: frame.Bytes(plane)})
		b.expect("bytes", copied.Bytes(plane), tolerance{})
	}
}

func mix(b *bench, size compute.Size) {
	frame := b.frame(compute.FormatNamed("BGRx"), size)
	job := compute.Mix{In: frame.Colors(), Out: [3]compute.Plane{b.floats(size), b.floats(size), b.floats(size)}}
	for i := range 12 {
		job.Matrix[i/4][i%4] = b.random.Float32() - 0.5
	}
	b.Mix(job)
	for _, out := range job.Out {
		b.expect("mixture", out, tolerance{absolute: 1e-4})
	}
}
