package compute

// RenderOps make pictures from Float32 planes, in any encoding. They interpolate with Keys's cubic kernel at a = −0.75,
// which keeps more detail than Catmull-Rom's. Beyond its borders a plane repeats its outer samples.
type RenderOps interface {
	// WarpPerspective samples a plane along a homography.
	WarpPerspective(PerspectiveWarping)
	// Interpolate makes the picture at a time between two, and writes the Weights that it took and the second Graphic.
	Interpolate(Interpolation)
	// InterpolateAlike is Interpolate with the Weights of another plane.
	InterpolateAlike(Interpolation)
}

// PerspectiveWarping is the job of RenderOps.WarpPerspective: Out(x, y) = In(p/r, q/r), where (p, q, r) = Map · (x, y, 1)
// and r is positive.
type PerspectiveWarping struct {
	Out, In Plane
	Map     [3][3]float32
}

// InterpolationRadius is that of the box over which an Interpolation compares its pictures.
//
//compute:mirror
const InterpolationRadius = 2

// Interpolation is the job of RenderOps.Interpolate; see formula/render.h. Each field V gives the candidate
//
//	(1 − Time)·From(x − Time·V) + Time·To(x + (1 − Time)·V)
//
// and V = 0 gives a third. They are mixed by how well their two samples agree.
type Interpolation struct {
	Out, From, To  Plane
	Flow           [2]Vectors // from From to To, at the places of Time
	Weights        [2]Plane   // Uint8, of Out's size: the share of each field's candidate, in 255ths
	Graphic        [2]Plane   // Uint8, of Out's size: how surely each sample is of a static graphic, before this pair and with it
	ScaleX, ScaleY float32    // Flow's samples to one of Out's; at most 1
	Time           float32
	Unit           float32 // the codes in a 255th of full scale
}
