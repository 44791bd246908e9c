//go:build !cuda

package elements

import (
	"testing"

	"github.com/mgvision/mgvision/cuda"
)

var backends = []string{"cpu"}

func setUp() error { return Register() }

func TestABuildWithoutCUDA(t *testing.T) { withoutCUDA(t, cuda.ErrNotBuilt.Error(), false) }

func placements(element string) map[string]string { return map[string]string{"cpu": element} }

func leaksNothing(*testing.T) {}
