package cpu

// #include "formula/jobs.h"
import "C"

import "github.com/mgvision/mgvision/internal/compute"

// mirrors pairs each job with its C struct. A test compares their layouts; it cannot name C's types itself.
var mirrors = [][2]any{
	{compute.Copy{}, C.Copy{}},
	{compute.Mix{}, C.Mix{}},
	{compute.NoiseEstimation{}, C.NoiseEstimation{}},
	{compute.Noise{}, C.Noise{}},
	{compute.TVSmoothing{}, C.TVSmoothing{}},
	{compute.TVLinearization{}, C.TVLinearization{}},
	{compute.Relaxation{}, C.Relaxation{}},
	{compute.Restriction{}, C.Restriction{}},
	{compute.Halving{}, C.Halving{}},
	{compute.Blurring{}, C.Blurring{}},
	{compute.Resampling{}, C.Resampling{}},
	{compute.Medians{}, C.Medians{}},
	{compute.Light{}, C.Light{}},
	{compute.LightEstimation{}, C.LightEstimation{}},
	{compute.Refinement{}, C.Refinement{}},
	{compute.Searching{}, C.Searching{}},
	{compute.Linearization{}, C.Linearization{}},
	{compute.FlowStep{}, C.FlowStep{}},
	{compute.Warping{}, C.Warping{}},
	{compute.Coloring{}, C.Coloring{}},
	{compute.Drawing{}, C.Drawing{}},
	{compute.Shrinking{}, C.Shrinking{}},
	{compute.Projection{}, C.Projection{}},
	{compute.BlockMeasurement{}, C.BlockMeasurement{}},
	{compute.BlockStats{}, C.BlockStats{}},
	{compute.Accumulation{}, C.Accumulation{}},
	{compute.NoiseMap{}, C.NoiseMap{}},
	{compute.DCTFilter{}, C.DCTFilter{}},
}
