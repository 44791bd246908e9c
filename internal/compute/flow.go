package compute

// Pair is two pictures in Float32 planes of one size, on a scale of 0 to 255, and a field that
// points from each place in From to the same content in To. To is sampled there by Catmull-Rom
// interpolation, and repeats its outer samples beyond its borders.
type Pair struct {
	From, To Plane
	Flow     Vectors
	Light    Addr    // a Light, which EstimateLight writes and the others read
	Slope    Addr    // a Slope, likewise of EstimateSlope
	Noise    Addr    // a Noise
	Share    float32 // its Sigma times this is the standard deviation σ in these planes
}

// Light relates the brightness of a pair's pictures.
//
//compute:mirror
type Light struct {
	Gain, Offset float32 // From ≈ Gain·To + Offset; the other operations see To so corrected
	Unit         float32 // what one step of brightness is worth: less than 1 for deep data that is dim
	Mismatch     float32 // the share of the texture that the flow does not explain
	Continuity   float32 // 0 at a cut, else 1
}

// Slope is the change of u and v from one sample to the next that most of a field shares, as in a zoom, a turn or a drive.
// It is the same on every level of a pyramid, and the smoothness term lets it pass.
//
//compute:mirror
type Slope struct{ Ux, Uy, Vx, Vy float32 }

// ContinuityOffset locates Continuity in a Light, for use as a job's Factor.
const ContinuityOffset = 16

// FlowOps estimate optical flow.
type FlowOps interface {
	// EstimateLight fits the Light at every Spacing-th sample; see formula/light.h.
	EstimateLight(LightEstimation)
	// EstimateSlope takes the Slope one step nearer to the flow's, at every Spacing-th sample; see formula/slope.h.
	EstimateSlope(SlopeEstimation)
	// Refine warps To, linearizes the energy there, and runs over-relaxed red-black sweeps that
	// solve for both components of a vector at once; see formula/flow.h.
	Refine(Refinement)
	// Search looks for better vectors where 8×8 patches match badly; see formula/search.h.
	Search(Searching)
	// MotionTensors linearizes Grossauer and Thoman's energy; see formula/fas.h.
	MotionTensors(Linearization)
	// JacobiFlow takes one step on the equations of that energy, or writes their residual.
	JacobiFlow(FlowStep)
}

// LightEstimation is the job of FlowOps.EstimateLight.
type LightEstimation struct {
	Pair
	Spacing  int
	MinUnit  float32
	Deadband float32 // a relative change of light below this counts as none
	// Continuity is 0 if the Mismatch is above CutAt, and if more than the share MinChange of the picture differs even without the flow.
	// Three quarters of CutAt suffice if nine tenths differ, as from a plain scene to color bars.
	CutAt, MinChange float32
}

// SlopeEstimation is the job of FlowOps.EstimateSlope.
type SlopeEstimation struct {
	Pair
	Spacing int
}

// MaxFlowSweeps is the most sweeps of one Refinement.
//
//compute:mirror
const MaxFlowSweeps = 4

// Refinement is the job of FlowOps.Refine.
type Refinement struct {
	Pair
	Out                        Vectors
	Confidence                 Plane // Float32; receives 0 to 255 for the vectors of Flow; may be absent
	Sweeps                     int   // 1 to MaxFlowSweeps
	GradientWeight, Smoothness float32
	Omega                      float32
}

// SearchCell is the side of the cells, each with a patch of its own, into which a Searching divides its planes.
//
//compute:mirror
const SearchCell = 8

// Searching is the job of FlowOps.Search. The planes are at least SearchCell on each side.
type Searching struct {
	Pair
	Out        Vectors
	Prior      Vectors // more candidates, such as the last frame's flow; may be absent
	PriorScale int     // Prior's samples to one of these planes
	Radius     int     // of the exhaustive search; even, and 0 for none
}

// Cells returns the number of cells across and down.
func (s Searching) Cells() Size {
	return Size{CeilDiv(s.From.Width, SearchCell), CeilDiv(s.From.Height, SearchCell)}
}

// TensorLayers is the number of planes, stacked from top to bottom in one, that hold the motion
// tensors: xx, xy, yy, xz, yz and zz for the gray value, and then for the gradient.
const TensorLayers = 12

// Layer returns one of the count planes that are stacked in p.
func (p Plane) Layer(index, count int) Plane {
	p.Height /= count
	p.Addr = p.Addr.Add(index * p.Height * p.Stride)
	return p
}

// Linearization is the job of FlowOps.MotionTensors. It reads a To that Warp has already moved.
type Linearization struct {
	Pair
	Tensors Plane
}

// FlowStep is the job of FlowOps.JacobiFlow. With r the residual of the equations at Flow, Out is
// Flow + Omega·(the 2×2 diagonal block)⁻¹·r, or Omega·r if Residual is not 0.
type FlowStep struct {
	Tensors                    Plane
	Base                       Vectors // where the tensors were taken
	Flow, Out                  Vectors
	RHS                        Vectors // absent for zero
	Residual                   int
	Spacing                    float32 // of the grid, in the samples that the vectors count
	GradientWeight, Smoothness float32
	Omega                      float32
}

// WarpOps move pictures along a field.
type WarpOps interface {
	// Warp writes In, sampled as a Pair's To is, to Out. All planes are Float32 and of one size.
	Warp(Warping)
}

// Warping is the job of WarpOps.Warp.
type Warping struct {
	Out, In Plane
	Flow    Vectors
}

// DrawOps show a field.
type DrawOps interface {
	// Wheel gives each vector its color on the Middlebury wheel.
	Wheel(Coloring)
	// Arrows draws an arrow in each cell of a plane, over what is there.
	Arrows(Drawing)
	// Paint draws strokes over a plane, in their order.
	Paint(Painting)
}

// Coloring is the job of DrawOps.Wheel. Matrix maps red, green and blue from 0 to 1 to Out, as in a Mix.
type Coloring struct {
	Out    [3]Plane // Float32; the last two may be absent
	In     Vectors
	Matrix [3][4]float32
	Gain   float32 // a vector times this has a length of 1 at full saturation
}

// Drawing is the job of DrawOps.Arrows.
type Drawing struct {
	Out          Plane
	In           Vectors // one a cell
	Cell         int     // a cell's side in pixels; a multiple of 2
	SubX, SubY   int     // log2 of Out's subsampling
	Gain         float32 // a vector times this has a length of 1 when its arrow fills the cell
	Ink, Outline float32 // codes
}

// Stroke is a line with round ends or, with no radius, a filled rectangle. It is in pixels of the frame.
//
//compute:mirror
type Stroke struct {
	X0, Y0, X1, Y1, Radius float32
	Color                  [3]float32 // red, green and blue from 0 to 1
}

// Painting is the job of DrawOps.Paint.
type Painting struct {
	Out        Plane
	Strokes    Addr
	Count      int
	SubX, SubY int        // log2 of Out's subsampling
	Ink        [4]float32 // maps a color to Out's code, as a row of a Mix does
}
