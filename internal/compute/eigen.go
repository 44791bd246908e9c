package compute

// EigenOps recognize pictures.
type EigenOps interface {
	// Shrink scales a part of a plane to any size.
	Shrink(Shrinking)
	// Project multiplies a picture by a matrix, exactly.
	Project(Projection)
}

// Shrinking is the job of EigenOps.Shrink. Out is Gain times a weighted mean, plus Offset. Along each
// axis the weights fall linearly from the output sample's center to its neighbors', or over one input
// sample if that is further. Only the samples that the part touches count.
type Shrinking struct {
	Out, In                  Plane
	Left, Top, Width, Height float32 // the part, in samples; it lies on the plane and is not empty
	Gain, Offset             float32
}

// The limits of a Projection.
const (
	ProjectionAlign = 64
	MaxProjected    = 1<<14 - 1
)

// Projection is the job of EigenOps.Project. Out receives Rows+1 int64: each row's product with the
// picture, and then the picture's with itself.
type Projection struct {
	Matrix  Addr // Rows rows of Length int8
	Picture Addr // Length int16, from 0 to MaxProjected
	Out     Addr
	Rows    int
	Length  int // a multiple of ProjectionAlign, as are the first two addresses
}
