// Package mqtt publishes cameras' events and states to a broker, which may come and go.
package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/worker"
)

const (
	queueSize    = 1000
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second
	timeout      = 10 * time.Second // for the broker's answer
	closeTimeout = 2 * time.Second  // for what is still queued at Close
)

// Options describes a Publisher.
type Options struct {
	config.MQTT
	Version string
	States  func() map[string]event.State // by camera
	// These two may wait, and are called on goroutines of their own.
	Snapshot func(camera string) ([]byte, error)
	Arm      func(camera string, armed bool)
	Dropped  func(events int)
	Notice   func(string)
}

// Publisher talks to the broker on a goroutine of its own. Events wait in a queue that drops the
// oldest. States are asked for, so that the latest of each always arrives.
type Publisher struct {
	Connected atomic.Bool

	options Options
	queue   event.Queue
	wake    chan struct{}
	closing chan struct{}
	done    chan struct{}
	abandon context.CancelFunc
	arming  *worker.Worker

	// Only the goroutine that talks uses these.
	unsent     *event.Event      // taken from the queue, and not yet acknowledged
	sent       map[string]string // the retained topics, as the broker had them last
	subscribed map[string]bool   // in this connection
	refused    bool              // a subscription was, in this connection

	lock     sync.Mutex
	roster   *roster
	pictures map[string][]byte // by camera, to send
	wanted   map[string]bool   // the cameras whose snapshot is being made
	stale    map[string]bool   // the retained topics that the broker has wrong
}

// roster is the cameras, and what follows from their settings alone.
type roster struct {
	cameras   []config.Camera
	discovery map[string]string
	listed    map[string]string // every topic of every shard's cameras
}

// Start begins to connect. The arguments after the options are those of Configure. Close the Publisher after use.
func Start(options Options, cameras, all []config.Camera) *Publisher {
	ctx, abandon := context.WithCancel(context.Background())
	p := &Publisher{
		options: options, queue: make(event.Queue, queueSize), abandon: abandon, arming: worker.Start(),
		wake: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}),
		sent: map[string]string{}, pictures: map[string][]byte{}, wanted: map[string]bool{}, stale: map[string]bool{},
	}
	p.Configure(cameras, all)
	go p.run(ctx)
	return p
}

// Configure sets the cameras of this process, and those of all its shards. The topics of what is gone are cleared.
func (p *Publisher) Configure(cameras, all []config.Camera) {
	r, o := &roster{cameras, map[string]string{}, map[string]string{}}, &p.options
	for _, c := range all {
		o.addStates(r.listed, c, event.State{})
		if o.addDiscovery(r.listed, c); o.Snapshots {
			r.listed[o.topic(c.Name, "snapshot")] = ""
		}
	}
	for _, c := range cameras {
		if o.Discovery {
			o.addDiscovery(r.discovery, c)
		}
	}
	p.change(func() { p.roster = r })
}

// Publish queues an event, and has the states sent. It never waits. States must not show the event before this is called.
func (p *Publisher) Publish(e event.Event) {
	picture := e.Picture
	e.Picture = nil
	p.change(func() {
		if picture != nil && e.Is("active") && p.options.Snapshots {
			p.pictures[e.Camera] = picture
		}
		p.options.Dropped(p.queue.Send(e))
	})
}

// change runs edit under the lock, and has the result sent.
func (p *Publisher) change(edit func()) {
	p.lock.Lock()
	edit()
	p.lock.Unlock()
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Close sends what is queued, if the broker takes it soon, and disconnects.
func (p *Publisher) Close() {
	close(p.closing)
	defer time.AfterFunc(closeTimeout, p.abandon).Stop()
	<-p.done
	p.abandon()
	p.arming.Close()
}

func (p *Publisher) run(ctx context.Context) {
	defer close(p.done)
	failing := false
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := p.connection(ctx)
		if p.Connected.Swap(false) {
			pause, failing = firstPause, false
		}
		if err != nil && !failing && ctx.Err() == nil {
			failing = true
			p.options.Notice(fmt.Sprintf("MQTT broker %s: %v; events wait until it answers", p.options.URL.Host, err))
		}
		select {
		case <-p.closing:
			return
		case <-time.After(pause):
		}
	}
}

// connection connects and sends until that fails, or until all is sent after Close.
func (p *Publisher) connection(ctx context.Context) error {
	password, err := p.options.Password()
	if err != nil {
		return err
	}
	certificates, err := p.options.Load()
	if err != nil {
		return err
	}
	ctx, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	status := p.options.statusTopic()
	client := paho.NewClient(paho.NewClientOptions().
		AddBroker(p.options.URL.String()).SetClientID("mgvision-"+p.options.Name).
		SetUsername(p.options.User).SetPassword(password).SetProtocolVersion(4).SetTLSConfig(certificates).
		SetWill(status, offline, 1, true).SetKeepAlive(15 * time.Second).
		SetAutoReconnect(false).SetConnectTimeout(timeout).SetWriteTimeout(closeTimeout).
		SetConnectionLostHandler(func(_ paho.Client, err error) { lose(fmt.Errorf("connection lost: %w", err)) }))
	defer client.Disconnect(100)
	if err := await(ctx, client.Connect()); errors.As(err, new(*tls.CertificateVerificationError)) {
		return fmt.Errorf("%w; give mqtt the ca-file of the authority that signed it", err)
	} else if err != nil && wantsCertificate(err, p.options) {
		return fmt.Errorf("%w; give mqtt a cert-file and a key-file that the broker takes", err)
	} else if err != nil {
		return err
	}
	send := func(topic string, retain bool, payload any) error {
		return await(ctx, client.Publish(topic, 1, retain, payload))
	}
	// A broker withholds the will after an orderly disconnection.
	defer func() { client.Publish(status, 1, true, offline).WaitTimeout(closeTimeout / 4) }()
	p.subscribed, p.refused = map[string]bool{}, false
	p.change(func() {
		for topic := range p.sent {
			p.stale[topic] = true // the broker may have forgotten
		}
	})
	// The states come first, since they replace what a process that was killed has left.
	if err := p.sendStates(send); err != nil {
		return err
	}
	if err := cmp.Or(p.subscribe(ctx, client), send(status, true, online)); err != nil {
		return err
	}
	p.Connected.Store(true)
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-p.closing:
			return p.flush(send)
		case <-p.wake:
			if err := cmp.Or(p.flush(send), p.subscribe(ctx, client)); err != nil {
				return err
			}
		}
	}
}

// sendStates sends the pictures, and then the retained topics that have changed or gone.
func (p *Publisher) sendStates(send func(topic string, retain bool, payload any) error) error {
	states := p.options.States()
	p.lock.Lock()
	r, pictures, stale := p.roster, p.pictures, p.stale
	p.pictures, p.stale = map[string][]byte{}, map[string]bool{}
	p.lock.Unlock()

	for camera, picture := range pictures {
		topic := p.options.topic(camera, "snapshot")
		if err := send(topic, true, picture); err != nil {
			return err
		}
		p.sent[topic] = "a picture"
	}
	topics := maps.Clone(r.discovery)
	for _, c := range r.cameras {
		p.options.addStates(topics, c, states[c.Name])
	}
	for topic := range stale {
		if _, own := topics[topic]; own || p.sent[topic] == "" {
			p.sent[topic] = "unknown"
		}
	}
	for topic := range p.sent {
		if !has(r.listed, topic) {
			topics[topic] = ""
		}
	}
	// A camera is available only once the rest is true, and its `offline` is the last word of a process that it leaves.
	order := slices.SortedFunc(maps.Keys(topics), func(a, b string) int {
		last := map[bool]int{true: 1}
		return cmp.Or(last[strings.HasSuffix(a, "/available")]-last[strings.HasSuffix(b, "/available")], cmp.Compare(a, b))
	})
	for _, topic := range order {
		if before, known := p.sent[topic]; known && before == topics[topic] {
			continue
		}
		p.sent[topic] = "unknown"
		if err := send(topic, true, topics[topic]); err != nil {
			return err
		}
		if p.sent[topic] = topics[topic]; !has(r.listed, topic) {
			delete(p.sent, topic)
		}
	}
	return nil
}

func has(topics map[string]string, topic string) bool {
	_, found := topics[topic]
	return found
}

// flush sends the states, and the events that were queued before.
func (p *Publisher) flush(send func(topic string, retain bool, payload any) error) error {
	queued := len(p.queue)
	if err := p.sendStates(send); err != nil {
		return err
	}
	if p.unsent != nil {
		queued++
	}
	for range queued {
		if p.unsent == nil {
			select {
			case e := <-p.queue:
				p.unsent = &e
			default:
				continue
			}
		}
		if line, err := p.unsent.MarshalJSON(); err == nil {
			if err := send(p.options.topic(p.unsent.Camera, "events"), false, line); err != nil {
				return err
			}
		}
		p.unsent = nil
	}
	return nil
}

func await(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(timeout):
		return fmt.Errorf("no answer in %v", timeout)
	}
}

// wantsCertificate reports whether a broker may have refused the client's certificate. Under TLS 1.3, its reset can overtake its alert.
func wantsCertificate(err error, options Options) bool {
	hungUp := strings.Contains(err.Error(), "connection reset") || strings.Contains(err.Error(), "broken pipe")
	return strings.Contains(err.Error(), "certificate") || hungUp && options.URL.Scheme == "mqtts"
}
