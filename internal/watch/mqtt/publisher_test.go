package mqtt

import (
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/mgvision/mgvision/internal/watch/cameratest"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// daemon stands in for the watcher.
type daemon struct {
	*Publisher
	notices chan string
	arms    chan string
	dropped int

	lock   sync.Mutex
	states map[string]*event.State
}

func start(t *testing.T, address string, change func(*Options), cameras, elsewhere []config.Camera) *daemon {
	d := &daemon{notices: make(chan string, 100), arms: make(chan string, 100), states: map[string]*event.State{}}
	for _, c := range cameras {
		d.states[c.Name] = event.NewState(true)
	}
	options := Options{
		MQTT:    config.MQTT{Source: config.Source{URL: &url.URL{Scheme: "mqtt", Host: address}}, Name: "watch", Prefix: "mgvision", DiscoveryPrefix: "ha"},
		Dropped: func(n int) { d.dropped += n }, Notice: func(text string) { d.notices <- text },
		Arm: func(camera string, armed bool) { d.arms <- fmt.Sprint(camera, " ", armed) },
		States: func() map[string]event.State {
			d.lock.Lock()
			defer d.lock.Unlock()
			states := map[string]event.State{}
			for name, state := range d.states {
				states[name] = state.Clone()
			}
			return states
		},
	}
	if change != nil {
		change(&options)
	}
	d.Publisher = Start(options, cameras, slices.Concat(cameras, elsewhere))
	t.Cleanup(func() {
		if d.Publisher != nil {
			d.Close()
		}
	})
	return d
}

func (d *daemon) raise(e event.Event) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.Publish(e)
	d.states[e.Camera].Apply(e)
}

func (d *daemon) stop() {
	d.Close()
	d.Publisher = nil
}

func camera(name string, flow ...string) config.Camera {
	c := config.Camera{Name: name, Flow: config.Properties{}}
	for pair := range slices.Chunk(flow, 2) {
		c.Flow[pair[0]] = pair[1]
	}
	return c
}

func TestEventsWaitForTheBrokerAndStatesOutliveIt(t *testing.T) {
	address, c := cameratest.FreeAddress(t), camera("a/#", "zones", "+:0,0,1,1")
	c.Models = []config.Model{{Name: "m"}}
	d := start(t, address, nil, []config.Camera{c}, nil)
	d.raise(event.Event{Camera: "a/#", Type: event.Motion, Fields: map[string]any{"zone": "+", "active": true}})
	for n := range queueSize + 9 {
		d.raise(event.Event{Camera: "a/#", Type: event.Match, Fields: map[string]any{"label": fmt.Sprint(n), "model": "m"}})
	}
	if d.dropped != 10 {
		t.Errorf("%d events were dropped", d.dropped)
	}

	// The publisher may connect before the listener does, so only the last events are sure to be heard.
	last := fmt.Sprint(queueSize + 8)
	broker, stop := cameratest.StartBroker(t, address)
	cameratest.Eventually(t, "the last event", func() bool {
		events := broker.Heard()["mgvision/a%2F%23/events"]
		return len(events) > 0 && strings.HasSuffix(events[len(events)-1], `"type":"match","label":"`+last+`","model":"m"}`)
	})
	stop()
	broker, _ = cameratest.StartBroker(t, address)
	broker.Await("mgvision/a%2F%23/%2B/motion", "ON") // though its event was dropped
	broker.Await("mgvision/a%2F%23/label", last)
	broker.Await("mgvision/watch/status", "online")
}

func TestTopicsComeInAnOrderThatIsTrue(t *testing.T) {
	address := cameratest.FreeAddress(t)
	broker, _ := cameratest.StartBroker(t, address)
	before := func(first, second string) {
		t.Helper()
		order := broker.Order()
		slices.Reverse(order)
		if i := slices.Index(order, "home/cams/"+first); i < slices.Index(order, "home/cams/"+second) {
			t.Errorf("%s came after %s", first, second)
		}
	}
	broker.Retain("home/cams/a/door/motion", "ON") // as a crash leaves it
	broker.Retain("home/cams/a/armed/set", "OFF")
	d := start(t, address, func(o *Options) { o.Prefix, o.Snapshots = "home/cams", true },
		[]config.Camera{camera("a", "zones", "door:0,0,1,1", "lines", "gate:0,0 1,1", "alarms", "black")}, nil)
	broker.Await("home/cams/watch/status", "online")
	broker.Await("home/cams/a/door/motion", "OFF")
	before("a/door/motion", "watch/status")

	d.raise(event.Event{Camera: "a", Type: event.Online})
	d.raise(event.Event{Camera: "a", Type: event.Motion, Fields: map[string]any{"zone": "door", "active": true}, Picture: []byte("picture")})
	d.raise(event.Event{Camera: "a", Type: event.Crossing, Fields: map[string]any{"line": "gate", "forward": false}})
	d.raise(event.Event{Camera: "a", Type: event.Alarm, Fields: map[string]any{"alarm": "black", "active": true}})
	for topic, payload := range map[string]string{"door/motion": "ON", "snapshot": "picture", "gate/backward": "1", "gate/forward": "0", "black/alarm": "ON", "armed": "ON"} {
		broker.Await("home/cams/a/"+topic, payload)
	}
	before("a/snapshot", "a/door/motion")

	// The shard that had the camera before stops late.
	broker.Retain("home/cams/a/door/motion", "OFF")
	broker.Retain("home/cams/a/available", "offline")
	cameratest.Eventually(t, "its last word", func() bool { return slices.Contains(broker.Heard()["home/cams/a/available"][1:], "offline") })
	broker.Await("home/cams/a/available", "online")
	broker.Await("home/cams/a/door/motion", "ON")

	broker.Send("home/cams/a/armed/set", "on")
	if got := <-d.arms; got != "a true" {
		t.Errorf("the first command is %q", got)
	}
}

func TestWhatIsRemovedIsCleared(t *testing.T) {
	address, discover := cameratest.FreeAddress(t), func(o *Options) { o.Discovery = true }
	broker, _ := cameratest.StartBroker(t, address)
	broker.Retain("ha/switch/lamp/lamp/config", `{"name": "lamp", "availability": [{"topic": "lamp"}]}`)
	wantEntities := func(want ...string) {
		t.Helper()
		cameratest.Eventually(t, fmt.Sprint(want), func() bool {
			var got []string
			for topic, payloads := range broker.Heard() {
				var entity struct {
					Name   string
					Device struct{ Name string }
				}
				if strings.HasPrefix(topic, "ha/") && json.Unmarshal([]byte(payloads[len(payloads)-1]), &entity) == nil {
					got = append(got, entity.Device.Name+" "+entity.Name)
				}
			}
			slices.Sort(got)
			return slices.Equal(got, want)
		})
	}
	a, b, c := camera("a", "zones", "door:0,0,1,1"), camera("b"), camera("c")
	d := start(t, address, discover, []config.Camera{camera("a", "zones", "door:0,0,1,1;yard:0,0,1,1"), b, c}, nil)
	wantEntities(" lamp", "a Armed", "a door", "a yard", "b Armed", "c Armed")
	d.Configure([]config.Camera{a, b, c}, []config.Camera{a, b, c})
	wantEntities(" lamp", "a Armed", "a door", "b Armed", "c Armed")
	broker.Await("mgvision/a/yard/motion", "")
	d.stop()
	start(t, address, discover, []config.Camera{a}, []config.Camera{c})
	wantEntities(" lamp", "a Armed", "a door", "c Armed")
	broker.Await("mgvision/b/armed", "")
}

func TestABrokerWithItsOwnAuthorityAndClientCertificates(t *testing.T) {
	server, client := cameratest.NewCertificate(t, "127.0.0.1"), cameratest.NewCertificate(t, "192.0.2.1")
	secure := cameratest.FreeAddress(t)
	host, port, _ := net.SplitHostPort(secure)
	broker, _ := cameratest.StartBroker(t, cameratest.FreeAddress(t),
		"listener "+port+" "+host, "certfile "+server.File, "keyfile "+server.KeyFile, "cafile "+client.File, "require_certificate true")
	with := func(keys config.TLS) *daemon {
		return start(t, secure, func(o *Options) { o.URL.Scheme, o.TLS = "mqtts", keys }, nil, nil)
	}
	for want, keys := range map[string]config.TLS{"ca-file": {}, "cert-file": {CAFile: server.File}} {
		d := with(keys)
		if notice := <-d.notices; !strings.Contains(notice, want) {
			t.Errorf("got %q, want %q", notice, want)
		}
		d.stop()
	}
	for _, file := range []string{server.File, client.File, client.KeyFile} { // as Notepad saves them
		content, err := os.ReadFile(file)
		if err != nil || os.WriteFile(file, append([]byte("\uFEFF"), content...), 0o600) != nil {
			t.Fatal(file, err)
		}
	}
	with(config.TLS{CAFile: server.File, CertFile: client.File, KeyFile: client.KeyFile})
	broker.Await("mgvision/watch/status", "online")
}

func TestARefusedSubscriptionGetsANotice(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() { // mosquitto's access lists refuse none
		conn, err := listener.Accept()
		for err == nil {
			var packet packets.ControlPacket
			switch packet, err = packets.ReadPacket(conn); p := packet.(type) {
			case *packets.ConnectPacket:
				err = packets.NewControlPacket(packets.Connack).Write(conn)
			case *packets.PublishPacket:
				err = (&packets.PubackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Puback}, MessageID: p.MessageID}).Write(conn)
			case *packets.SubscribePacket:
				err = (&packets.SubackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Suback}, MessageID: p.MessageID, ReturnCodes: []byte{0x80}}).Write(conn)
			}
		}
	}()
	d := start(t, listener.Addr().String(), nil, []config.Camera{camera("a")}, nil)
	if notice := <-d.notices; !strings.Contains(notice, "refuses the subscription to mgvision/a/armed/set") {
		t.Errorf("got %q", notice)
	}
	cameratest.Eventually(t, "the connection to go on", d.Connected.Load)
}
