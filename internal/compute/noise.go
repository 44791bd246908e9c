package compute

import (
	"math"
	"unsafe"
)

// NoiseOps measure noise. A survey's result stays on the device, where the solver reads it, so that a
// frame needs no round trip to the host.
type NoiseOps interface {
	// SurveyNoise estimates a plane's noise from the cosine transforms of 8×8 blocks.
	//
	// A block's coefficients (i, j) fall in three bands by i+j: low from 1, middle from 4 and high
	// from 10. Sigma² is the mean high-band power of the tenth of the blocks with the least power
	// in the other two. Blocks whose darkest or brightest value fills six samples or more are
	// clipped or blank; they are left out, unless fewer than a twentieth would remain.
	//
	// Lambda is 0.85·Sigma times the mean over blocks of min(1, Sigma²/middle-band power), the
	// share of the detail that noise accounts for. That fits the best weight for each picture of a
	// varied set within 0.1 dB on average, and does not depend on the scale of the codes.
	SurveyNoise(NoiseSurvey)
	// MeasureBlocks writes a Block for each block that a survey takes, for estimates made on the host.
	MeasureBlocks(BlockSurvey)
}

// NoiseSurvey is the job of NoiseOps.SurveyNoise.
type NoiseSurvey struct {
	In      Plane
	Spacing int     // samples from one surveyed block to the next, across and down; at least 8
	Tally   Addr    // NoiseTallyBytes of working memory, zero before and after
	Out     Addr    // receives a Noise
	Sigma   float32 // replaces the estimate unless negative
}

// Blocks returns the number of surveyed blocks across and down.
func (s NoiseSurvey) Blocks() Size { return blocks(s.In, s.Spacing) }

func blocks(in Plane, spacing int) Size {
	return Size{CeilDiv(max(in.Width-7, 0), spacing), CeilDiv(max(in.Height-7, 0), spacing)}
}

// BlockSurvey is the job of NoiseOps.MeasureBlocks.
type BlockSurvey struct {
	In      Plane
	Before  Plane // the last frame; may be absent
	Motion        // with Before: each block's twin lies at the whole shift nearest its centre's, kept on the plane
	Spacing int
	Out     Addr // receives the blocks in reading order
}

// Blocks returns the number of measured blocks across and down.
func (s BlockSurvey) Blocks() Size { return blocks(s.In, s.Spacing) }

// Block describes 8×8 samples. Powers are the mean squares of the low, middle and high bands.
type Block struct {
	Mean   float32
	Ties   float32 // how many samples share the darkest or the brightest value
	Power  [3]float32
	Change [3]float32 // half the power of the difference from its twin; zero without one
	Drift  float32    // the same for the constant term
}

// SurveySpacing returns the spacing at which a plane has at most about that many blocks. It is a multiple
// of 8, so that the blocks line up with a codec's.
func SurveySpacing(size Size, blocks int) int {
	return 8 * int(math.Ceil(math.Sqrt(float64(size.Area())/float64(64*blocks))))
}

// NoiseBytes is the size of a Noise.
const NoiseBytes = int(unsafe.Sizeof(Noise{}))

// NoiseTallyBytes is the size of a survey's working memory.
const NoiseTallyBytes = 2 * 160 * 12

// Noise is the result of a survey, in the plane's codes.
type Noise struct {
	Lambda float32 // the total-variation weight that the noise calls for
	Sigma  float32 // its standard deviation
}
