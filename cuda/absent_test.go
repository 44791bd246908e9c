//go:build !cuda

package cuda

import (
	"strings"
	"testing"
)

func TestWithoutCUDAThePackageIsNamed(t *testing.T) {
	if _, err := Open(0); !IsAbsent(err) || !strings.Contains(err.Error(), "cuda-cudart-dev") {
		t.Errorf("got %v", err)
	}
}
