// Package watch is the daemon behind mgvision watch: it keeps cameras connected, and hands their results to
// all that take them. The elements must be registered first.
package watch

import (
	"context"
	"errors"
	"fmt"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// Options are those of pipelines.WatchOptions, and the version to announce.
type Options struct {
	Elements      map[string]config.Properties
	Storage       config.Storage // for the cameras that are given as URLs
	Listen        string
	Shard, Shards int
	Reload        <-chan struct{}
	Notice        func(string)
	Version       string
}

// Run does what pipelines.Watch describes.
func Run(ctx context.Context, sources []string, options Options, emit func(event.Event) error) error {
	if options.Shards = max(options.Shards, 1); options.Shard < 0 || options.Shard >= options.Shards {
		return fmt.Errorf("there is no shard %d of %d; they count from 0", options.Shard, options.Shards)
	}
	if options.Storage.Keep < 0 || options.Storage.MaxSize < 0 {
		return errors.New("a limit for the clips is negative; give 0 for none")
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	w := newWatcher(running, sources, options)
	if err := w.open(); err != nil {
		if w.close(); ctx.Err() != nil {
			return nil
		}
		return err
	}
	closed := make(chan struct{})
	go func() {
		w.supervise()
		w.close()
		close(closed)
	}()
	return w.deliver(closed, stop, emit)
}

// deliver hands on the events and the notices, until the watcher has closed and none is left.
func (w *watcher) deliver(closed chan struct{}, stop func(), emit func(event.Event) error) (err error) {
	for {
		select {
		case text := <-w.notices:
			w.options.Notice(text)
		case e := <-w.events:
			if err == nil {
				if err = emit(e); err != nil {
					stop()
				}
			}
		case <-closed:
			if len(w.events)+len(w.notices) == 0 {
				return err
			}
		}
	}
}
