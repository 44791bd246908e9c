// Package mqtt publishes cameras' events and states to a broker, which may come and go.
package mqtt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

const (
	queueSize    = 1000
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second
	timeout      = 10 * time.Second // for the broker's answer
	farewell     = 2 * time.Second  // for what is still queued at Close
)

// Options describes a Publisher.
type Options struct {
	config.MQTT
	Cameras  []config.Camera
	Version  string
	Snapshot func(camera string) ([]byte, error)
	Dropped  func(events int)
	Notice   func(string)
}

// Publisher talks to the broker on a goroutine of its own. Events wait in a queue that drops the
// oldest. States are kept apart, so that the latest of each always arrives.
type Publisher struct {
	Connected atomic.Bool

	options Options
	queue   event.Queue
	unsent  *event.Event // taken from the queue, and not yet acknowledged
	wake    chan struct{}
	closing chan struct{}
	done    chan struct{}
	abandon context.CancelFunc

	lock     sync.Mutex
	retained map[string]string // by topic
	stale    map[string]bool   // the retained topics that the broker has yet to get
	wanted   map[string]bool   // the cameras to send a snapshot of
}

// Start begins to connect. Close the Publisher after use.
func Start(options Options) *Publisher {
	ctx, abandon := context.WithCancel(context.Background())
	p := &Publisher{
		options: options, queue: make(event.Queue, queueSize), abandon: abandon,
		wake: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}),
		retained: initialStates(options), stale: map[string]bool{}, wanted: map[string]bool{},
	}
	go p.run(ctx)
	return p
}

// Publish queues an event and the state that follows from it. It never waits.
func (p *Publisher) Publish(e event.Event) {
	p.options.Dropped(p.queue.Send(e))
	p.change(func() {
		if topic, state := stateAfter(e); topic != "" {
			p.retained[topic], p.stale[topic] = state, true
		}
		if _, active := e.Zone(); active && p.options.Snapshots {
			p.wanted[e.Camera] = true
		}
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
	defer time.AfterFunc(farewell, p.abandon).Stop()
	<-p.done
	p.abandon()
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
	ctx, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	status := statusTopic(p.options.Name)
	client := paho.NewClient(paho.NewClientOptions().
		AddBroker(p.options.URL.String()).SetClientID("mgvision-"+p.options.Name).
		SetUsername(p.options.User).SetPassword(password).SetProtocolVersion(4).
		SetWill(status, offline, 1, true).SetKeepAlive(15 * time.Second).
		SetAutoReconnect(false).SetConnectTimeout(timeout).SetWriteTimeout(farewell).
		SetConnectionLostHandler(func(_ paho.Client, err error) { lose(fmt.Errorf("connection lost: %w", err)) }))
	defer client.Disconnect(100)
	if err := await(ctx, client.Connect()); err != nil {
		return err
	}
	send := func(topic string, retain bool, payload any) error {
		return await(ctx, client.Publish(topic, 1, retain, payload))
	}
	// A broker withholds the will after an orderly disconnection.
	defer func() { client.Publish(status, 1, true, offline).WaitTimeout(farewell / 4) }()
	if err := errors.Join(p.subscribe(ctx, client), send(status, true, online)); err != nil {
		return err
	}
	p.Connected.Store(true)
	p.change(func() {
		for topic := range p.retained {
			p.stale[topic] = true // the broker may have forgotten
		}
	})
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-p.closing:
			return p.flush(send)
		case <-p.wake:
			if err := p.flush(send); err != nil {
				return err
			}
		}
	}
}

func (p *Publisher) subscribe(ctx context.Context, client paho.Client) error {
	if !p.options.Snapshots {
		return nil
	}
	for _, c := range p.options.Cameras {
		request := func(paho.Client, paho.Message) { p.change(func() { p.wanted[c.Name] = true }) }
		if err := await(ctx, client.Subscribe(topic(c.Name, "snapshot", "get"), 0, request)); err != nil {
			return err
		}
	}
	return nil
}

// flush sends the states that have changed, the queued events and the snapshots that are wanted.
func (p *Publisher) flush(send func(topic string, retain bool, payload any) error) error {
	p.lock.Lock()
	states, wanted := map[string]string{}, p.wanted
	for topic := range p.stale {
		states[topic] = p.retained[topic]
	}
	p.stale, p.wanted = map[string]bool{}, map[string]bool{}
	p.lock.Unlock()

	for _, topic := range slices.Sorted(maps.Keys(states)) {
		if err := send(topic, true, states[topic]); err != nil {
			return err
		}
	}
	for range len(p.queue) + 1 {
		if p.unsent == nil {
			select {
			case e := <-p.queue:
				p.unsent = &e
			default:
				continue
			}
		}
		if line, err := p.unsent.MarshalJSON(); err == nil {
			if err := send(topic(p.unsent.Camera, "events"), false, line); err != nil {
				return err
			}
		}
		p.unsent = nil
	}
	for camera := range wanted {
		picture, err := p.options.Snapshot(camera)
		if err != nil {
			p.options.Notice(fmt.Sprintf("%s: no snapshot: %v", camera, err))
		} else if err := send(topic(camera, "snapshot"), true, picture); err != nil {
			return err
		}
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
