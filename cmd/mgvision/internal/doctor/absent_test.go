//go:build !cuda

package doctor

import (
	"strings"
	"testing"
)

func TestABuildWithoutCUDANamesThePackage(t *testing.T) {
	if got := gpus(); len(got) != 1 || got[0].Status != Missing || !strings.Contains(got[0].Detail, "cuda-cudart-dev") {
		t.Errorf("got %+v", got)
	}
}
