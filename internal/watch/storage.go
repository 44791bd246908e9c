package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/index"
	"github.com/mgvision/mgvision/internal/watch/worker"
)

// storage is an index that is kept tidy.
type storage struct {
	*index.Index
	root   string                         // as it was given; later shards have folders within it
	limits atomic.Pointer[config.Storage] // nil until a plan uses it
	worker *worker.Worker
	stop   context.CancelFunc
}

func openStorage(root string, shard int, notice func(string)) (*storage, error) {
	folder := root
	if shard > 0 {
		folder = filepath.Join(root, fmt.Sprint("shard-", shard))
	}
	x, err := index.Open(folder)
	if err != nil {
		return nil, err
	}
	s := &storage{Index: x, root: root, worker: worker.Start()}
	if _, err := x.Tidy(time.Now(), 0, 0); err != nil { // so that the first visitor finds what a crash has left
		notice(s.explain(err).Error())
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.worker.Must(func() { s.tidy(ctx, notice) })
	return s, nil
}

func (s *storage) isIn(root string) bool {
	own, _ := os.Stat(s.root)
	other, _ := os.Stat(root)
	return os.SameFile(own, other) // which is false for nil
}

func (s *storage) tidy(ctx context.Context, notice func(string)) {
	var toldAt time.Time
	for pause := time.Second; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		limits := s.limits.Load()
		if pause = time.Second; limits == nil {
			continue
		}
		removed, err := s.Tidy(time.Now(), limits.Keep, limits.MaxSize)
		if err != nil && time.Since(toldAt) > time.Hour {
			toldAt = time.Now()
			notice(s.explain(err).Error())
		}
		if removed {
			pause = time.Millisecond
		}
	}
}

func (s *storage) explain(err error) error {
	if text := err.Error(); strings.Contains(text, "no space left") || strings.Contains(text, "disk is full") || strings.Contains(text, "quota exceeded") {
		return fmt.Errorf("storage %s: the disk is full; free some space, and set max-size below what the disk holds", s.root)
	}
	return fmt.Errorf("storage %s: %w", s.root, err)
}

func (s *storage) close() {
	s.stop()
	s.worker.Must(s.Close)
	s.worker.Close()
}
