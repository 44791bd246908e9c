package camera

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"
	"unicode"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
)

// The pause between connections doubles from firstPause to longestPause. It starts over after a
// connection that gave frames for steady.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 2 * time.Second
	steady       = 10 * time.Second
)

// refusalPauses follow the refusals of one password in turn. A camera that is starting may refuse a good one, and
// many lock an account after five bad ones.
var refusalPauses = []time.Duration{longestPause, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute}

// link is the connections to one URL, one after the other.
type link struct {
	config.Source
	timeout   time.Duration
	heartbeat func()

	repeat    bool   // the URL gives one JPEG
	password  string // of the last connection
	distrust  error  // why its certificate would not be trusted
	refusals  int    // of that password
	notBefore time.Time
	reported  string // why the last one ended
}

// run calls connect until ctx ends. That tells ended why its connection did, and returns when it first gave frames, if
// ever. report gets each cause, and whether it is news.
func (l *link) run(ctx context.Context, connect func(ended func(error)) time.Time, report func(err error, news bool)) {
	for pause := firstPause; l.wait(ctx); pause = min(2*pause, longestPause) {
		refused := false
		onlineAt := connect(func(err error) {
			if errors.Is(err, media.ErrOnePicture) && ctx.Err() == nil {
				l.repeat = true
				return
			}
			refused = errors.Is(err, media.ErrLogin) || errors.Is(err, media.ErrForbidden)
			err = l.explain(ctx, err)
			reason := strings.Join(strings.FieldsFunc(err.Error(), unicode.IsDigit), "") // elements' names have numbers
			report(err, l.reported == "" || reason != l.reported && ctx.Err() == nil)
			l.reported = reason
		})
		if !onlineAt.IsZero() {
			if l.refusals = 0; time.Since(onlineAt) > steady {
				pause = firstPause
			}
		}
		delay := pause - rand.N(pause/4) // cameras that failed together spread out
		if refused && l.User != "" {
			delay = refusalPauses[min(l.refusals, len(refusalPauses)-1)]
			l.refusals++
		}
		if l.notBefore = time.Now().Add(delay); ctx.Err() == nil {
			runtime.GC() // finalizers free the pipeline and its descriptors, and an idle heap would put them off
		}
	}
	if l.reported == "" {
		report(ctx.Err(), true)
	}
}

// wait ends when the pause does, or when the password changes. It reports false once ctx has ended.
func (l *link) wait(ctx context.Context) bool {
	for l.heartbeat(); ctx.Err() == nil && time.Now().Before(l.notBefore); l.heartbeat() {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(l.notBefore), time.Second)):
		}
		if password, err := l.Password(); err == nil && l.refusals > 0 && password != l.password {
			break
		}
	}
	return ctx.Err() == nil
}

// open completes the options, and starts to connect.
func (l *link) open(ctx context.Context, options media.LiveOptions) (live *media.Live, err error) {
	password, err := l.Password()
	if err != nil {
		return nil, err
	}
	if password != l.password {
		l.password, l.refusals = password, 0
	}
	if options.Pin, l.distrust = l.inspectCertificate(ctx); l.distrust != nil && l.TLS != (config.TLS{}) || errors.As(l.distrust, new(unsignedError)) {
		return nil, l.distrust
	}
	options.URL, options.User, options.Password, options.Timeout, options.Repeat = l.URL, l.User, password, l.timeout, l.repeat
	return media.OpenLive(ctx, options)
}

func (l *link) explain(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the stream ended")
	case errors.Is(err, media.ErrLogin):
		return l.explainLogin(ctx)
	case l.distrust != nil && !errors.Is(err, media.ErrForbidden):
		return l.distrust
	}
	return err
}
