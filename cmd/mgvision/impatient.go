package main

import (
	"context"
	"io"
	"slices"
	"time"
)

// impatientWriter gives up on a reader that keeps it waiting once a context has ended. It then drops all that follows.
type impatientWriter struct {
	to      io.Writer
	expired chan struct{}
	gaveUp  bool
}

func newImpatientWriter(ctx context.Context, to io.Writer) *impatientWriter {
	const patience = 2 * time.Second
	w := &impatientWriter{to: to, expired: make(chan struct{})}
	context.AfterFunc(ctx, func() { time.AfterFunc(patience, func() { close(w.expired) }) })
	return w
}

func (w *impatientWriter) Write(p []byte) (int, error) {
	if w.gaveUp {
		return len(p), nil
	}
	done, own := make(chan error, 1), slices.Clone(p)
	go func() {
		_, err := w.to.Write(own)
		done <- err
	}()
	select {
	case err := <-done:
		return len(p), err
	case <-w.expired:
	}
	select { // events that come late still reach a reader that keeps up
	case err := <-done:
		return len(p), err
	case <-time.After(200 * time.Millisecond):
		w.gaveUp = true
		return len(p), nil
	}
}
