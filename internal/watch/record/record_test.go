package record

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/watch/config"
)

func TestSegmentsStartAtKeyFramesAndExpire(t *testing.T) {
	dir := t.TempDir()
	r, err := New("../up", config.Record{Folder: dir, Segment: 10 * time.Second, Keep: 15 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(dir, "%2E.%2Fup")
	if err := os.WriteFile(filepath.Join(folder, "notes.ts"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for second := 1; second < 45; second++ {
		nal := []byte{1, 0x88}
		if second%4 == 0 {
			nal[0] = 5 // a key frame
		}
		if err := r.Write([][]byte{nal}, time.Date(2030, 1, 2, 3, 4, second, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
	}
	if err := r.Pause(); err != nil {
		t.Fatal(err)
	}
	names, _ := filepath.Glob(filepath.Join(folder, "*"))
	for i := range names {
		names[i] = filepath.Base(names[i])
	}
	if want := []string{"20300102T030416.000Z.ts", "20300102T030428.000Z.ts", "20300102T030440.000Z.ts", "notes.ts"}; !slices.Equal(names, want) {
		t.Errorf("got %v", names)
	}
}
