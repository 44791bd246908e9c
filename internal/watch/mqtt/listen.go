package mqtt

import (
	"context"
	"fmt"
	"strings"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// subscribe asks for the topics that it has not yet asked for in this connection. No handler waits.
func (p *Publisher) subscribe(ctx context.Context, client paho.Client) (err error) {
	const refusal = 0x80
	listen := func(topic string, handle func(paho.Message)) {
		if err != nil || p.subscribed[topic] {
			return
		}
		token := client.Subscribe(topic, 1, func(_ paho.Client, m paho.Message) { handle(m) })
		if err, p.subscribed[topic] = await(ctx, token), true; err == nil && token.(*paho.SubscribeToken).Result()[topic] == refusal && !p.refused {
			p.refused = true
			p.options.Notice(fmt.Sprintf("MQTT broker %s refuses the subscription to %s, so such messages go unheard; let this user read it", p.options.URL.Host, topic))
		}
	}
	p.lock.Lock()
	cameras := p.roster.cameras
	p.lock.Unlock()
	for _, c := range cameras {
		listen(p.options.topic(c.Name, "armed", "set"), func(m paho.Message) { p.arm(c.Name, m) })
		listen(p.options.topic(c.Name, "available"), func(m paho.Message) { p.correctAvailability(c.Name, m) })
		if p.options.Snapshots {
			listen(p.options.topic(c.Name, "snapshot", "get"), func(paho.Message) { p.takeSnapshot(c.Name) })
		}
	}
	if p.options.Discovery {
		listen(p.options.DiscoveryPrefix+"/+/+/+/config", p.clearIfGone)
	}
	return err
}

// arm leaves out a retained command, which would undo every later change at each connection.
func (p *Publisher) arm(camera string, m paho.Message) {
	word := strings.ToUpper(strings.TrimSpace(string(m.Payload())))
	armed, known := map[string]bool{"ON": true, "TRUE": true, "OFF": false, "FALSE": false}[word]
	switch {
	case m.Retained() || word == "":
	case known:
		p.arming.Try(0, func() { p.options.Arm(camera, armed) })
	default:
		p.options.Notice(fmt.Sprintf("%s takes ON or OFF, not %.20q", m.Topic(), word))
	}
}

// correctAvailability sends a camera's states again if it is online, and the process that had it before says otherwise.
func (p *Publisher) correctAvailability(camera string, m paho.Message) {
	if string(m.Payload()) == online || !p.options.States()[camera].Online {
		return
	}
	p.change(func() {
		topics := map[string]string{}
		if i := (&config.Config{Cameras: p.roster.cameras}).Find(camera); i >= 0 {
			p.options.addStates(topics, p.roster.cameras[i], event.State{})
		}
		for topic := range topics {
			p.stale[topic] = true
		}
	})
}

func (p *Publisher) takeSnapshot(camera string) {
	p.change(func() {
		if p.wanted[camera] {
			return
		}
		p.wanted[camera] = true
		go func() {
			picture, err := p.options.Snapshot(camera)
			if err != nil {
				p.options.Notice(fmt.Sprintf("%s: no snapshot: %v", camera, err))
			}
			p.change(func() {
				if delete(p.wanted, camera); err == nil {
					p.pictures[camera] = picture
				}
			})
		}()
	})
}

// clearIfGone removes an entity that an earlier run of this process described, and that no shard has now.
func (p *Publisher) clearIfGone(m paho.Message) {
	topics, own := p.options.leftovers(m.Payload())
	if !own || !m.Retained() {
		return
	}
	p.change(func() {
		for _, topic := range append(topics, m.Topic()) {
			if !has(p.roster.listed, topic) {
				p.stale[topic] = true
			}
		}
	})
}
