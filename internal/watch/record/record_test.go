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
	settings := config.Record{Folder: dir, Segment: 10 * time.Second, Keep: 15 * time.Second}
	if err := Prepare("../up", settings); err != nil {
		t.Fatal(err)
	}
	r := Start("../up", settings, func(err error) { t.Error(err) })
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
	r.Close()
	names, _ := filepath.Glob(filepath.Join(folder, "*"))
	for i := range names {
		names[i] = filepath.Base(names[i])
	}
	if want := []string{"20300102T030416.000Z.ts", "20300102T030428.000Z.ts", "20300102T030440.000Z.ts", "notes.ts"}; !slices.Equal(names, want) {
		t.Errorf("got %v", names)
	}

	offline := Start("../up", settings, func(err error) { t.Error(err) })
	offline.Prune(time.Date(2030, 1, 3, 0, 0, 0, 0, time.UTC))
	offline.Close()
	if names, _ = filepath.Glob(filepath.Join(folder, "*")); len(names) != 1 {
		t.Errorf("with no new frame, %v are left", names)
	}
}

func TestADiskThatHangsHoldsUpNobody(t *testing.T) {
	r, hang := Start("a", config.Record{Folder: t.TempDir(), Segment: time.Hour}, func(err error) { t.Error(err) }), make(chan bool)
	r.worker.Must(func() { <-hang })
	frame, refused := append([]byte{1}, make([]byte, 1<<20)...), 0
	for range 100 {
		if r.Write([][]byte{frame}, time.Now()) != nil {
			refused++
		}
	}
	r.Pause()
	close(hang)
	if r.Close(); refused < 30 || refused > 40 {
		t.Errorf("%d frames of 1 MiB were refused, of 100", refused)
	}
}
