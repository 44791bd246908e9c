package compute

// SearchOps look for an eigenspace at every place of a picture.
type SearchOps interface {
	// WarpAffine interpolates bilinearly along an affine map.
	WarpAffine(AffineWarping)
	// Edges filters a Float32 plane to its edges, with the same strength in any light.
	Edges(EdgeFiltering)
	// Scan finds the windows of a Float32 plane that an eigenspace reconstructs best.
	Scan(Scanning)
}

// AffineWarping is the job of SearchOps.WarpAffine: Out(x, y) = Gain · In(Map · (1, x, y)). Out is Float32, and In
// repeats its outer samples.
type AffineWarping struct {
	Out, In Plane
	Map     [2][3]float32
	Gain    float32
}

// The filters of an EdgeFiltering, and the cells and limits of a Scanning.
//
//compute:mirror
const (
	EdgeRadius    = 4
	ScanCell      = 4
	MaxWindowSide = 144
	MaxWindowArea = 2048
)

// EdgeFiltering is the job of SearchOps.Edges. With In repeating its outer samples, N a Gaussian of 0.6 samples and W one
// of 2 that is cut off at EdgeRadius:
//
//	band = N∗In − W∗In,  Out = band / √(W∗band² + Floor)
type EdgeFiltering struct {
	Out, In Plane
	Floor   float32
}

// Scanning is the job of SearchOps.Scan. A window x that lies in In has the coefficients c = Basis·x and the error
// 1 − ‖c‖²/(‖x‖² + Floor), but no less than 0.001. Unless EitherSign, the error is 1 where the first coefficient is negative.
//
// Out is Float32, with a sample for each ScanCell × ScanCell places of the window's corner: their least error, whose
// lowest four bits are replaced by the number of its place in the cell, in reading order.
type Scanning struct {
	Out, In       Plane
	Basis         Addr // Components pictures of the window's size, in float32
	Width, Height int  // of the window; each at least ScanCell
	Components    int
	EitherSign    int
	Floor         float32
}

// Places returns the number of windows across and down.
func (s Scanning) Places() Size { return Size{s.In.Width - s.Width + 1, s.In.Height - s.Height + 1} }

// Cells returns the size of Out.
func (s Scanning) Cells() Size {
	places := s.Places()
	return Size{CeilDiv(places.Width, ScanCell), CeilDiv(places.Height, ScanCell)}
}
