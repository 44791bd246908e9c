// Package multigrid is the V-cycle of the full approximation scheme (FAS) and its hierarchy of
// cell-centered grids.
package multigrid

import "github.com/mgvision/mgvision/internal/compute"

// Problem is an equation posed on a hierarchy of grids. Level 0 is the finest.
type Problem interface {
	// Smooth relaxes the level's approximation.
	Smooth(level, sweeps int)
	// Restrict poses the next coarser level's equation from this level's approximation and residual.
	Restrict(level int)
	// Correct adds to this level's approximation what the next coarser one has gained since Restrict.
	Correct(level int)
}

// Cycle is a V-cycle.
type Cycle struct {
	Levels    int // at least 1
	Pre, Post int // sweeps before and after the coarse correction
	Coarsest  int // sweeps on the last level
}

// Run takes the problem through one cycle.
func (c Cycle) Run(p Problem) { c.descend(p, 0) }

func (c Cycle) descend(p Problem, level int) {
	if level == c.Levels-1 {
		p.Smooth(level, c.Coarsest)
		return
	}
	p.Smooth(level, c.Pre)
	p.Restrict(level)
	c.descend(p, level+1)
	p.Correct(level)
	p.Smooth(level, c.Post)
}

// Grid returns the size of a level's grid: halved once a level, rounding up.
func Grid(finest compute.Size, level int) compute.Size {
	return compute.Size{Width: compute.CeilDiv(finest.Width, 1<<level), Height: compute.CeilDiv(finest.Height, 1<<level)}
}

// Depth returns the number of levels down to the first grid with no side longer than side.
func Depth(finest compute.Size, side int) int {
	levels := 1
	for grid := finest; max(grid.Width, grid.Height) > side; grid = grid.Half() {
		levels++
	}
	return levels
}
