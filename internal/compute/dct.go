package compute

// DCTOps filter in the domain of the cosine transform.
type DCTOps interface {
	// FilterDCT attenuates the coefficients of 8×8 blocks that start on every cell.
	//
	// The plane is mirrored at its borders, and blocks start one cell before them. A coefficient c of the
	// orthonormal DCT has the noise power N = σ²·v, where v is the mean Variance of the block's four cells.
	// σ runs linearly from LowSigma at a radius of 2.2 to HighSigma at 4.3, and is zero for the constant term.
	// With a pilot whose coefficient is p, c gets the Wiener gain p²/(p² + N), and without one c⁴/(c⁴ + N²).
	// The blocks are added up under a window of 5, 7, 9, 11, 11, 9, 7 and 5 sixteenths, across and down.
	FilterDCT(DCTFilter)
}

// DCTFilter is the job of DCTOps.FilterDCT.
type DCTFilter struct {
	Out, In Plane
	Pilot   Plane // an estimate of the result; may be absent
	// Float32 and of half the size, or absent. It is enlarged as by a Resampling and added to the mirrored In.
	Coarse              Plane
	Variance            Plane // as in TV
	Change              int   // unless 0, Out receives the result less In
	LowSigma, HighSigma float32
	Low, High           float32 // as in TVSmoothing; not for a change
}
