package compute

// MaxSweeps is the most sweeps that one smoothing operation fuses.
//
//compute:mirror
const MaxSweeps = 6

// TV is the Rudin-Osher-Fatemi problem: find the u that minimizes
//
//	Σ over samples a·w·(u − f)²/2  +  λ Σ over cells √(|∇u|² + ε²).
//
// A cell is the square between four neighboring samples, and its |∇u|² is half the sum of the
// squared differences along its four sides. The area a is 1, halved on each border that the sample
// lies on, which mirrors the picture there. The weight w is one over the root of the Variance.
type TV struct {
	F        Plane
	Variance Plane // of F's noise, relative; a positive Float32 for each 4×4 samples, or absent for 1
	Lambda   float32
	Epsilon  float32
}

// TVOps work on the finest, nonlinear grid of a TV problem.
type TVOps interface {
	// SmoothTV runs over-relaxed red-black sweeps, each with diffusivities taken afresh.
	SmoothTV(TVSmoothing)
	// FreezeTV writes the linear system that has the diffusivities of U.
	FreezeTV(TVLinearization)
	// RestrictTV is FreezeTV and LinearOps.Restrict in one pass: Out has half the size.
	RestrictTV(TVLinearization)
}

// TVSmoothing is the job of TVOps.SmoothTV.
type TVSmoothing struct {
	TV
	Out        Plane
	U          Plane // the start; absent for F
	Correction Plane // of half the size, added to the start; may be absent
	Sweeps     int   // 0 to MaxSweeps
	Omega      float32
	// A result is kept from Low to High, or as near as F is at that place.
	Low, High float32
}

// TVLinearization is the job of TVOps.FreezeTV and TVOps.RestrictTV.
type TVLinearization struct {
	TV
	U   Plane
	Out System
}
