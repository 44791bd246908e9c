package cameratest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// Eventually waits for a condition, as long as a heavily loaded machine may need.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 40*time.Second {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Broker is a mosquitto, and a client that hears all of its messages.
type Broker struct {
	t        testing.TB
	client   paho.Client
	lock     sync.Mutex
	messages map[string][]string
	order    []string // of the topics
}

// StartBroker starts a broker that lasts until Stop or the end of the test. Lines are more of its settings.
func StartBroker(t testing.TB, address string, lines ...string) (b *Broker, stop func()) {
	t.Helper()
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	settings := filepath.Join(t.TempDir(), "mosquitto.conf")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, "listener %s %s\nallow_anonymous true\nset_tcp_nodelay true\nuser root\n%s\n", port, host, strings.Join(lines, "\n")), 0o600))
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto"
	}
	server := exec.Command(program, "-c", settings)
	must(t, server.Start())
	stop = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait() // it reports the kill
	})
	t.Cleanup(stop)
	return Listen(t, address), stop
}

// Listen joins a broker that is running, and so first hears what is retained.
func Listen(t testing.TB, address string) *Broker {
	t.Helper()
	b := &Broker{t: t, messages: map[string][]string{}}
	Eventually(t, "the broker", func() bool {
		b.client = paho.NewClient(paho.NewClientOptions().AddBroker("tcp://" + address).SetAutoReconnect(false))
		token := b.client.Connect()
		return token.Wait() && token.Error() == nil
	})
	t.Cleanup(func() { b.client.Disconnect(0) })
	token := b.client.Subscribe("#", 0, func(_ paho.Client, m paho.Message) {
		b.lock.Lock()
		defer b.lock.Unlock()
		b.order = append(b.order, m.Topic())
		b.messages[m.Topic()] = append(b.messages[m.Topic()], string(m.Payload()))
	})
	token.Wait()
	must(t, token.Error())
	return b
}

// Heard returns the payloads so far, by topic.
func (b *Broker) Heard() map[string][]string {
	b.lock.Lock()
	defer b.lock.Unlock()
	heard := map[string][]string{}
	for topic, payloads := range b.messages {
		heard[topic] = slices.Clone(payloads)
	}
	return heard
}

// Await waits until a topic's latest payload is that one.
func (b *Broker) Await(topic, payload string) {
	b.t.Helper()
	Eventually(b.t, topic+" to be "+payload, func() bool {
		payloads := b.Heard()[topic]
		return len(payloads) > 0 && payloads[len(payloads)-1] == payload
	})
}

// Order returns the topic of each message so far.
func (b *Broker) Order() []string {
	b.lock.Lock()
	defer b.lock.Unlock()
	return slices.Clone(b.order)
}

// Send publishes a message.
func (b *Broker) Send(topic, payload string) { b.client.Publish(topic, 1, false, payload).Wait() }

// Retain publishes one that stays.
func (b *Broker) Retain(topic, payload string) { b.client.Publish(topic, 1, true, payload).Wait() }
