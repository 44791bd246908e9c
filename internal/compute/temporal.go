package compute

// TemporalOps average motion-compensated frames.
type TemporalOps interface {
	// Accumulate moves a running mean to the new frame and adds that; see formula/temporal.h.
	Accumulate(Accumulation)
}

// The denoiser knows its noise for each cell of CellSide×CellSide samples, and its motion for each block
// of 2×2 cells.
//
//compute:mirror
const (
	CellSide    = 4
	MotionBlock = 2 * CellSide
)

// Cells returns the number of cells across and down a plane of that size.
func (s Size) Cells() Size { return s.Half().Half() }

// Blocks returns the number of motion blocks across and down a plane of that size.
func (s Size) Blocks() Size { return s.Cells().Half() }

// Accumulation is the job of TemporalOps.Accumulate. All planes but F are Float32, and all repeat their outer
// samples beyond their borders, except that Count is zero there.
//
// Each block takes its history from where it is, or from where its vector leads if that fits better.
type Accumulation struct {
	F           Plane
	Mean        Plane // of the frames before
	Count       Plane // how many those are, for each cell
	NoiseLevels Plane // multiplies Variance in each cell; absent for 1
	OutMean     Plane
	OutHalf     Plane // the means of OutMean's 2×2 samples
	OutCount    Plane
	OutVariance Plane   // NoiseLevels over OutCount
	Motion      Vectors // from each block of F to Mean; absent for none

	Gain, Offset float32 // bring Mean into F's light
	Variance     float32 // of a sample of F; positive
	Grain        float32 // the noise's power at low frequencies over Variance: 1 if it is white
	Scatter      float32 // how much more the noise's power varies among cells than that of white noise
	GlobalChange float32 // from 0 to 1, as the whole picture changes by more than its noise
	Still        float32 // a vector of up to this length counts as none
	GraphicSpan  float32 // a cell that repeats, and whose samples span nothing or more than this, is clean
	MaxFrames    float32 // at least 1, which starts a history afresh
	Low, High    float32 // as in TVSmoothing
}
