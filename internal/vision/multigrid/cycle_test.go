package multigrid

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
)

type journal struct{ steps []string }

func (j *journal) Smooth(level, sweeps int) {
	j.steps = append(j.steps, fmt.Sprintf("S%d×%d", level, sweeps))
}
func (j *journal) Restrict(level int) { j.steps = append(j.steps, fmt.Sprint("R", level)) }
func (j *journal) Correct(level int)  { j.steps = append(j.steps, fmt.Sprint("C", level)) }

func TestCycleIsAV(t *testing.T) {
	for levels, want := range map[int]string{1: "S0×4", 3: "S0×1 R0 S1×1 R1 S2×4 C1 S1×2 C0 S0×2"} {
		var j journal
		Cycle{Levels: levels, Pre: 1, Post: 2, Coarsest: 4}.Run(&j)
		if got := strings.Join(j.steps, " "); got != want {
			t.Errorf("%d levels: got %s, want %s", levels, got, want)
		}
	}
}

func TestGridsRoundUp(t *testing.T) {
	hd := compute.Size{Width: 1920, Height: 1080}
	if got := Grid(hd, 4); got != (compute.Size{Width: 120, Height: 68}) {
		t.Errorf("level 4 is %v", got)
	}
	if got := Depth(hd, 1); got != 12 || Grid(hd, got-1).Area() != 1 {
		t.Errorf("%d levels down to one sample", got)
	}
}
