package media

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// Element names a factory and the properties to set, as text.
type Element struct {
	Factory    string
	Properties map[string]string
}

// element is shorthand for an Element, from alternating names and values.
func element(factory string, properties ...string) Element {
	e := Element{Factory: factory, Properties: map[string]string{}}
	for pair := range slices.Chunk(properties, 2) {
		e.Properties[pair[0]] = pair[1]
	}
	return e
}

func capsFilter(format string, args ...any) Element {
	return element("capsfilter", "caps", fmt.Sprintf(format, args...))
}

// frameQueue puts what follows on its own thread, and holds only a few frames.
var frameQueue = element("queue", "max-size-buffers", "3", "max-size-bytes", "0", "max-size-time", "0")

// Check reports whether the element exists and takes its properties.
func (e Element) Check() error {
	_, err := e.create()
	return err
}

// Value returns what a property comes to, whether it is set or not.
func (e Element) Value(property string) (any, error) {
	made, err := e.create()
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(made)
	return made.GetProperty(property)
}

func (e Element) create() (*gst.Element, error) {
	made, err := gst.NewElement(e.Factory)
	if err != nil {
		return nil, missingElement(e.Factory)
	}
	return made, set(made, e.Properties)
}

func set(element *gst.Element, properties map[string]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		text := properties[name]
		if IsTime(name) {
			if text, err = nanoseconds(name, text); err != nil {
				return err
			}
		}
		if err := gstbridge.SetFromText(element, name, text); err != nil {
			return err
		}
	}
	return nil
}

// Changes returns the properties to set on a playing element to make it the next one, and false if that takes a new one.
func (e Element) Changes(next Element) (changes map[string]string, possible bool) {
	infos, err := gstbridge.DescribeProperties(e.Factory)
	if err != nil || e.Factory != next.Factory {
		return nil, false
	}
	changes = map[string]string{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(e.Properties)), slices.Collect(maps.Keys(next.Properties))) {
		before, was := e.Properties[name]
		after, is := next.Properties[name]
		if was == is && before == after && name != "model" { // whose file may have changed
			continue
		}
		i := slices.IndexFunc(infos, func(p gstbridge.PropertyInfo) bool { return p.Name == name })
		if i < 0 || infos[i].BeforeStart {
			return nil, false
		}
		if changes[name] = after; !is {
			changes[name] = infos[i].Default
		}
	}
	return changes, true
}

// IsTime reports whether a property is one that an Element may also give with a unit.
func IsTime(property string) bool { return property == "hold-time" || property == "alarm-time" }

// TimeValues says in words what such a property takes.
const TimeValues = "a time with its unit, such as 1.5s or 200ms"

// nanoseconds spells a time as its property takes it. A bare number is nanoseconds already, as in
// gst-launch, but one below a millisecond was surely meant in another unit.
func nanoseconds(name, text string) (string, error) {
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return strconv.FormatInt(int64(d), 10), nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && time.Duration(n) >= time.Millisecond {
		return text, nil
	}
	return "", fmt.Errorf("%s cannot be %q; give %s", name, text, TimeValues)
}
