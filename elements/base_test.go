package elements

import (
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gstbridge"
	"github.com/mgvision/mgvision/internal/gsttest"
)

type noteSettings struct {
	kind string
	hold time.Duration
}

var noteMeta = gstbridge.Meta{Name: "NoteMeta"}

// registerNote adds an element that uses what the base offers: it notes the regions of one kind under
// its own name, beside what earlier ones noted, and marks each with a region of its own.
var registerNote = sync.OnceValue(func() error {
	return (&class[noteSettings]{
		name: "note", longName: "Note", classification: "Filter", description: "Notes regions",
		meta: noteMeta, defaults: noteSettings{"face", time.Second},
		properties: []property[noteSettings]{
			text("kind", "", func(s *noteSettings) *string { return &s.kind }),
			duration("hold", "", func(s *noteSettings) *time.Duration { return &s.hold }),
		},
		writes: func(*noteSettings) bool { return false },
		open:   func(compute.Device, gstbridge.VideoFormat) (processor[noteSettings], error) { return noting{}, nil },
	}).register(nil)
})

type noting struct{}

func (noting) process(*frame, *noteSettings) error { return nil }
func (noting) forget()                             {}
func (noting) close()                              {}

func (noting) conclude(f *frame, s *noteSettings, figures []figure) ([]figure, error) {
	var widths []byte
	for _, r := range f.buffer.AppendRegions(nil, s.kind) {
		widths, r.Type = append(widths, byte(r.Width)), "noted"
		f.buffer.AddRegion(r)
	}
	note := gstbridge.NewStructure("note")
	note.SetBytes("widths", widths)
	note.SetString("kind", s.kind)
	note.SetUint64("hold", uint64(s.hold))

	message, all := gstbridge.NewMessage("note", f.timing), gstbridge.NewStructure("all")
	if earlier, found := noteMeta.Find(f.buffer); found {
		notes, _ := earlier.Nested("all")
		for _, name := range notes.Names() {
			other, _ := notes.Nested(name)
			all.SetNested(name, other.Copy())
			message.SetString("earlier-kind", other.Text("kind"))
			message.SetUint64("earlier-hold", other.Uint64("hold"))
		}
	}
	all.SetNested(f.element.Name(), note)
	noteMeta.Replace(f.buffer).SetNested("all", all)
	f.element.Post(message)
	return figures, nil
}

func TestMetasRegionsAndMessages(t *testing.T) {
	if err := registerNote(); err != nil {
		t.Fatal(err)
	}
	type fields = gsttest.Fields
	in := clip("I420", small, 1)[0]
	in.Time, in.Regions = time.Second, []gsttest.Region{{Type: "face", Width: 30}, {Type: "car", Width: 9}, {Type: "face", X: 5, Width: 20}}
	h := gsttest.New(t, `note backend=cpu name="1st, é" ! note backend=cpu name=b kind=unheard-of hold=5 ! videoflip video-direction=180`)
	out := h.Push(in)

	if want := (fields{"all": fields{
		"1st, é": fields{"widths": []byte{30, 20}, "kind": "face", "hold": uint64(time.Second)},
		"b":      fields{"widths": []byte{}, "kind": "unheard-of", "hold": uint64(5)},
	}}); !reflect.DeepEqual(out.Metas[noteMeta.Name], want) {
		t.Errorf("the meta is %v", out.Metas[noteMeta.Name])
	}
	second := uint64(time.Second)
	if got := h.Messages("note"); len(got) != 2 || !reflect.DeepEqual(got[1], fields{
		"timestamp": second, "stream-time": second, "running-time": second, "duration": uint64(gsttest.FrameTime),
		"earlier-kind": "face", "earlier-hold": second,
	}) {
		t.Errorf("the messages are %v", got)
	}
	if got := gsttest.New(t, "note backend=cpu").Push(in).Regions; len(got) != 5 || got[4] != (gsttest.Region{Type: "noted", X: 5, Width: 20}) {
		t.Errorf("the regions are %v", got)
	}
}

func TestTextAndDurationPropertiesReadBack(t *testing.T) {
	if err := registerNote(); err != nil {
		t.Fatal(err)
	}
	note, err := gst.NewElement("note")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]any{"kind": "a b", "hold": uint64(time.Hour)} {
		if err := note.SetProperty(name, want); err != nil {
			t.Fatal(err)
		}
		if got, err := note.GetProperty(name); got != want {
			t.Errorf("%s is %v, %v", name, got, err)
		}
	}
}
