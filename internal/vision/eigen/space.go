package eigen

import (
	"errors"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// minVariance is the mean square a sample below which a component is only rounding or repetition.
const minVariance = 1e-5

// block is the picture's samples that are handled at a time, so that no matrix grows with its size.
const block = 2048

// eachBlock visits the normalized pictures as the rows of a matrix, some columns at a time.
func eachBlock(samples []sample, visit func(start int, pictures *mat.Dense)) {
	length := len(samples[0].picture)
	values := make([]float64, len(samples)*min(block, length))
	for start := 0; start < length; start += block {
		width := min(block, length-start)
		for row := range samples {
			for i := range width {
				values[row*width+i] = samples[row].at(start + i)
			}
		}
		visit(start, mat.NewDense(len(samples), width, values[:len(samples)*width]))
	}
}

// gram returns the mean products of each pair of normalized pictures.
func gram(samples []sample) *mat.SymDense {
	products := mat.NewSymDense(len(samples), nil)
	eachBlock(samples, func(_ int, pictures *mat.Dense) {
		products.SymRankK(products, 1/float64(len(samples[0].picture)), pictures)
	})
	return products
}

// componentWeights returns the mean and the leading principal components of some of the pictures whose Gram
// matrix is given, each as weights for all the pictures. The components have a mean square of 1.
func componentWeights(products *mat.SymDense, members []int, maximum int) ([][]float64, error) {
	n, all := len(members), products.SymmetricDim()
	var own mat.SymDense
	own.SubsetSym(products, members)
	means := make([]float64, n)
	for i := range means {
		means[i] = floats.Sum(mat.Row(nil, i, &own)) / float64(n)
	}
	grand := floats.Sum(means) / float64(n)
	for i := range n {
		for j := i; j < n; j++ {
			own.SetSym(i, j, own.At(i, j)-means[i]-means[j]+grand)
		}
	}
	var decomposition mat.EigenSym
	if !decomposition.Factorize(&own, true) {
		return nil, errors.New("the eigenvalues did not converge")
	}
	var vectors mat.Dense
	decomposition.VectorsTo(&vectors)
	values := decomposition.Values(nil) // rising

	out := [][]float64{make([]float64, all)}
	for _, member := range members {
		out[0][member] = 1 / float64(n)
	}
	for k := n - 1; k > 0 && len(out) <= maximum && values[k] > minVariance*float64(n); k-- {
		weights := make([]float64, all)
		for i, member := range members {
			weights[member] = vectors.At(i, k) / math.Sqrt(values[k])
		}
		out = append(out, weights)
	}
	return out, nil
}

// folds yields the runs of pictures that are held out together, since a video's neighboring frames are alike.
func folds(pictures int) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for fold, count := 0, min(pictures, 8); fold < count && yield(fold*pictures/count, (fold+1)*pictures/count); {
			fold++
		}
	}
}

// heldOutErrors returns each picture's error in an eigenspace made without its fold, or none for a single picture.
func heldOutErrors(products *mat.SymDense, components int) ([]float64, error) {
	n := products.SymmetricDim()
	if n < 2 {
		return nil, nil
	}
	var all []float64
	for first, end := range folds(n) {
		var members []int
		for i := range n {
			if i < first || i >= end {
				members = append(members, i)
			}
		}
		space, err := componentWeights(products, members, components)
		if err != nil {
			return nil, err
		}
		for i := first; i < end; i++ {
			offset, along := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil) // the picture less the mean
			offset.ScaleVec(-1, mat.NewVecDense(n, space[0]))
			offset.SetVec(i, 1)
			along.MulVec(products, offset)
			e := mat.Dot(offset, along)
			for _, component := range space[1:] {
				e -= math.Pow(floats.Dot(component, along.RawVector().Data), 2)
			}
			all = append(all, max(e, 0))
		}
	}
	return all, nil
}

// quantize writes the pictures that the weights in space give to rows of int8, and returns the first one's scale.
func quantize(rows []byte, length int, samples []sample, space [][]float64) float64 {
	weights := mat.NewDense(len(space), len(samples), nil)
	for k, weightsOf := range space {
		weights.SetRow(k, weightsOf)
	}
	eachRow := func(visit func(k, start int, values []float64)) {
		eachBlock(samples, func(start int, pictures *mat.Dense) {
			var mixed mat.Dense
			mixed.Mul(weights, pictures)
			for k := range space {
				visit(k, start, mixed.RawRowView(k))
			}
		})
	}
	scales := make([]float64, len(space))
	eachRow(func(k, _ int, values []float64) {
		scales[k] = max(scales[k], floats.Norm(values, math.Inf(1))/127, 1e-9)
	})
	eachRow(func(k, start int, values []float64) {
		for i, value := range values {
			rows[k*length+start+i] = byte(int8(math.Round(value / scales[k])))
		}
	})
	return scales[0]
}

// tabulate returns the tables for rows of int8. Rounding has left the components not quite
// orthonormal, and the inverse of their Gram matrix's Cholesky factor makes them so again.
func tabulate(rows []byte, length int, scale float64, samples []sample) ([]float64, error) {
	count := len(rows) / length
	k := count - 1
	among, with, sums := mat.NewSymDense(count, nil), mat.NewDense(count, len(samples), nil), make([]float64, count)
	eachBlock(samples, func(start int, pictures *mat.Dense) {
		_, width := pictures.Dims()
		part := mat.NewDense(count, width, nil)
		for row := range count {
			values := part.RawRowView(row)
			for i := range values {
				values[i] = float64(int8(rows[row*length+start+i]))
			}
			sums[row] += floats.Sum(values)
		}
		var products mat.Dense
		products.Mul(part, pictures.T())
		among.SymRankK(among, 1, part)
		with.Add(with, &products)
	})

	numbers := make([]float64, tableLength(k, len(samples)))
	t := splitTables(numbers, k)
	*t.head = [3]float64{scale, scale * sums[0], scale * scale * among.At(0, 0)}
	if k == 0 {
		return numbers, nil
	}
	var factors mat.Cholesky
	var lower, whiten mat.TriDense
	if !factors.Factorize(among.SliceSym(1, count)) {
		return nil, errors.New("its components are not independent; use a larger size or fewer of them")
	}
	factors.LTo(&lower)
	if err := whiten.InverseTri(&lower); err != nil {
		return nil, err
	}
	for i := range k {
		weights := mat.Row(t.whiten[i*k:][:k], i, &whiten)
		t.center[i], t.ones[i] = scale*floats.Dot(weights, mat.Row(nil, 0, among)[1:]), floats.Dot(weights, sums[1:])
		for view := range samples {
			t.views[view*k+i] = floats.Dot(weights, mat.Col(nil, view, with)[1:]) - t.center[i]
		}
	}
	return numbers, nil
}
