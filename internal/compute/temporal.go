package compute

// TemporalOps average frames along their motion, and weigh samples by their noise.
type TemporalOps interface {
	// Accumulate moves a running mean to the new frame and adds that; see formula_temporal.h in package cpu.
	Accumulate(Accumulation)
	// Weigh writes the weights of a TV problem whose noise varies with the brightness.
	Weigh(Weighing)
}

// Motion is a field that points from a plane's samples to the last frame. It may have another scale:
// it is read as a Resampling reads it, and its vectors are divided by the scale.
type Motion struct {
	Vectors
	ScaleX, ScaleY float32
}

// Shading is a variance that changes with the brightness: Slope·level + Base times that at the
// picture's mean level, and no less than a tenth of it.
type Shading struct{ Slope, Base float32 }

// A count of n frames is stored in a Uint8 plane as CountStep·n + CountBase. That is also the weight
// that suits their mean in a TV problem, with a single frame's at CountStep + CountBase.
const (
	CountStep = 8
	CountBase = 4
	MaxCount  = 31
)

// Accumulation is the job of TemporalOps.Accumulate. All planes have one size, and the means are Float32.
type Accumulation struct {
	F                 Plane
	Mean, Count       Plane // of the frames before
	OutMean, OutCount Plane
	Motion
	Shading
	Gain, Offset float32 // bring Mean into F's light
	Variance     float32 // of a sample of F; positive
	Grain        float32 // the noise's power at low frequencies over Variance: 1 if it is white
	Unrest       float32 // from 0 to 1, as the whole picture changes by more than its noise
	Still        float32 // a vector shorter than this many of the field's samples counts as none
	MostFrames   float32 // from 1 to MaxCount
	Low, High    float32 // as in TVSmoothing
}

// Weighing is the job of TemporalOps.Weigh: Out is Count, or 1 if that is absent, over the root of
// the Shading at Level.
type Weighing struct {
	Out, Level, Count Plane
	Shading
}
