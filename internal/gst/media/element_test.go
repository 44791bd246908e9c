package media

import (
	"strings"
	"testing"
)

func TestHoldTimeTakesAUnitOrNanoseconds(t *testing.T) {
	for text, want := range map[string]string{"1.5s": "1500000000", "200ms": "200000000", "0": "0", "1us": "1000", "40000000": "40000000"} {
		if got, err := nanoseconds("hold-time", text); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"2", "500", "1.5", "-1", "-1s", "", "2 s", "999999h999999h999999h"} {
		if got, err := nanoseconds("hold-time", text); err == nil || !strings.Contains(err.Error(), "such as 1.5s") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
