package compute

import (
	"math"
	"unsafe"
)

// NoiseOps measure noise.
type NoiseOps interface {
	// EstimateNoise estimates a plane's white noise from the cosine transforms of 8×8 blocks. The result
	// stays on the device, where the flow reads it, so that a frame needs no round trip to the host.
	//
	// A block's coefficients (i, j) fall in three bands by i+j: low from 1, middle from 4 and high
	// from 10. Sigma² is the mean high-band power of the tenth of the blocks with the least power
	// in the other two. Blocks whose darkest or brightest value fills six samples or more are
	// clipped or blank; they are left out, unless fewer than a twentieth would remain.
	EstimateNoise(NoiseEstimation)
	// MeasureBlocks writes a BlockStats for each block of a lattice, for estimates made on the host.
	MeasureBlocks(BlockMeasurement)
	// MapNoise looks up the variance of the noise at each brightness of a plane.
	MapNoise(NoiseMap)
}

// NoiseEstimation is the job of NoiseOps.EstimateNoise.
type NoiseEstimation struct {
	In        Plane
	Spacing   int  // samples from one measured block to the next, across and down; at least 8
	Histogram Addr // NoiseHistogramBytes of working memory, zero before and after
	Out       Addr // receives a Noise
}

// Blocks returns the number of measured blocks across and down.
func (s NoiseEstimation) Blocks() Size { return blocks(s.In, s.Spacing) }

func blocks(in Plane, spacing int) Size {
	return Size{CeilDiv(max(in.Width-7, 0), spacing), CeilDiv(max(in.Height-7, 0), spacing)}
}

// BlockMeasurement is the job of NoiseOps.MeasureBlocks.
type BlockMeasurement struct {
	In     Plane
	Before Plane // the last frame; may be absent
	// With Before, as in an Accumulation. A block's twin lies at the whole shift nearest the vector at its
	// center, kept on the plane.
	Motion  Vectors
	Spacing int
	Out     Addr // receives the blocks in reading order
}

// Blocks returns the number of measured blocks across and down.
func (s BlockMeasurement) Blocks() Size { return blocks(s.In, s.Spacing) }

// BlockStats describes 8×8 samples by the mean powers of three bands of their orthonormal DCT. With r² = i² + j²,
// the low band has the 10 coefficients from r² = 2, the middle one the 18 from 11, and the high one the 33
// from 33. The two with r = 1 are left out, since any shading fills them.
//
//compute:mirror
type BlockStats struct {
	Mean  float32    // of the block and its twin together
	Ties  float32    // how many of its own samples share the darkest or the brightest value
	Power [3]float32 // of the mean of the block and its twin
	// Half the power of their difference, less what a further small shift explains; zero without a twin.
	Change [3]float32
	Drift  float32 // the same for the constant term
}

// CurveKnots is the number of knots that define a NoiseMap's curve.
//
//compute:mirror
const CurveKnots = 17

// NoiseMap is the job of NoiseOps.MapNoise, between Float32 planes. The curve is a function of
// √(Level/FullScale), which resolves the dark end. It is linear between its evenly spaced knots from 0 to 1,
// and constant beyond them.
type NoiseMap struct {
	Out, Level Plane
	Curve      [CurveKnots]float32
	FullScale  float32
}

// BlockSpacing returns the spacing at which a plane has at most about that many blocks. It is a multiple
// of 8, so that the blocks line up with a codec's.
func BlockSpacing(size Size, blocks int) int {
	return 8 * int(math.Ceil(math.Sqrt(float64(size.Area())/float64(64*blocks))))
}

// NoiseBytes is the size of a Noise.
const NoiseBytes = int(unsafe.Sizeof(Noise{}))

// NoiseHistogramBytes is the size of an estimate's working memory.
const NoiseHistogramBytes = 2 * 160 * 8

// Noise is the result of EstimateNoise, in the plane's codes.
//
//compute:mirror
type Noise struct {
	Sigma float32 // the standard deviation
}
