package compute

// ImageOps change a plane's scale or smooth it. Beyond its borders a plane repeats its outer samples.
type ImageOps interface {
	// Halve writes a plane of half the size.
	Halve(Halving)
	// Blur applies a symmetric five-tap filter across and down, between Float32 planes.
	Blur(Blurring)
	// Resample interpolates bilinearly.
	Resample(Resampling)
	// Median takes the median of each 3×3 samples, in U and in V.
	Median(Medians)
}

// Halving is the job of ImageOps.Halve. Across and down, Out[x] is made of In[2x−1] to In[2x+2], with
// the weights Outer, 1/2−Outer, 1/2−Outer, Outer, and then multiplied by Gain.
type Halving struct {
	Out, In     Plane
	Outer, Gain float32
}

// Blurring is the job of ImageOps.Blur. The weights are Far, Near, the rest to one, Near, Far.
type Blurring struct {
	Out, In   Plane
	Near, Far float32
}

// Resampling is the job of ImageOps.Resample, for one plane or for two of one size:
//
//	Out[i](x, y) = Factor · Gain[i] · In[i]((x + 1/2)·ScaleX − 1/2, (y + 1/2)·ScaleY − 1/2)
type Resampling struct {
	Out, In        [2]Plane
	Factor         Addr // a float32 on the device; zero for 1
	ScaleX, ScaleY float32
	Gain           [2]float32
}

// Medians is the job of ImageOps.Median.
type Medians struct{ Out, In Vectors }

// Vectors is a field of motion in two Float32 planes: U to the right and V down, in samples.
type Vectors struct{ U, V Plane }

// Planes returns U and V.
func (w Vectors) Planes() [2]Plane { return [2]Plane{w.U, w.V} }

// Cut returns the view of the field's top left corner that has the given size.
func (w Vectors) Cut(size Size) Vectors { return Vectors{w.U.Cut(size), w.V.Cut(size)} }

// Vectors allocates a field of zeros.
func (a *Arena) Vectors(size Size) Vectors { return Vectors{a.Plane(size), a.Plane(size)} }

// Interleaved returns the view of rows of float32 u, v pairs. Only Resample and Mix take such planes.
func Interleaved(addr Addr, stride int, size Size) Vectors {
	u := Plane{Addr: addr, Stride: stride, Encoding: Float32, Step: 8}.Cut(size)
	v := u
	v.Addr = addr.Add(4)
	return Vectors{u, v}
}
