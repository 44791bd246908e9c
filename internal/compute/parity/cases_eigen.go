package parity

import (
	"fmt"

	"github.com/mgvision/mgvision/internal/compute"
)

func eigenCases() []Case {
	var cases []Case
	for _, size := range sizes {
		cases = append(cases, sized("shrink", size, shrink))
	}
	for _, shape := range [][2]int{{1, 64}, {9, 1216}, {4, 40000}, {301, 128}, {67, 16448}} {
		cases = append(cases, Case{fmt.Sprintf("project/%d rows of %d", shape[0], shape[1]), shape[0] == 9,
			func(b *bench) { project(b, shape[0], shape[1]) }})
	}
	return cases
}

func shrink(b *bench, size compute.Size) {
	width, height := float32(size.Width), float32(size.Height)
	for _, format := range []string{"GRAY8", "v210", "RGB"} {
		frame := b.frame(compute.FormatNamed(format), size)
		for _, job := range []compute.Shrinking{
			{Out: b.floats(size), Width: width, Height: height},
			{Out: b.floats(compute.Size{Width: size.Half().Width, Height: 2}), Left: float32(size.Width / 2), Width: float32(size.Half().Width), Height: height},
			{Out: b.floats(compute.Size{Width: 5, Height: 7}), Left: 0.25 * width, Width: 0.75 * width, Height: 0.625 * height},
			{Out: b.floats(compute.Size{Width: 500, Height: 9}), Top: 0.375 * height, Width: 0.5 * width, Height: height / 64},
		} {
			job.In, job.Gain, job.Offset = frame.Color(0), 0.5, 3
			b.Shrink(job)
			b.expect("shrunk", job.Out, tolerance{absolute: 0.02})
		}
	}
}

// project has extremes in its first row, and in the first half of the picture.
func project(b *bench, rows, length int) {
	matrix, picture, out := make([]int8, rows*length), make([]int16, length), make([]int64, rows+1)
	for i := range matrix {
		matrix[i] = int8(b.random.Uint32())
	}
	for i := range picture {
		matrix[i], picture[i] = -128, int16(b.random.IntN(compute.MaxProjected+1))
		if i < length/2 {
			picture[i] = compute.MaxProjected
		}
	}
	job := compute.Projection{Matrix: b.bytes(len(matrix)), Picture: b.bytes(2 * length), Out: b.bytes(8 * len(out)), Rows: rows, Length: length}
	b.Upload(job.Matrix, compute.AsBytes(matrix))
	b.Upload(job.Picture, compute.AsBytes(picture))
	b.Project(job)
	b.Project(job) // which must not add to the first
	b.Download(compute.AsBytes(out), job.Out)
	b.must(b.Wait())
	products := result{name: "product"}
	for _, value := range out {
		products.values = append(products.values, float64(value))
	}
	b.results = append(b.results, products)
}
