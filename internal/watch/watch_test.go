package watch

import (
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/watch/config"
)

func TestANegativeLimitIsRefused(t *testing.T) {
	for _, storage := range []config.Storage{{Keep: -1}, {MaxSize: -1}} {
		if err := Run(t.Context(), nil, Options{Storage: storage}, nil); err == nil || !strings.Contains(err.Error(), "negative") {
			t.Errorf("%+v: got %v", storage, err)
		}
	}
}
