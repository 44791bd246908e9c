package elements

import (
	"math"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// property ties a GObject property to a field of the settings S. Its default is that field in the
// default settings.
type property[S any] struct {
	spec  func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec
	flags glib.ParameterFlags
	write func(*S, *glib.Value)
	read  func(*S, *glib.Value)
	// resolve is nil except in a property from resolved.
	resolve func(*S) error
}

const (
	playing      = glib.ParameterReadWrite | gst.ParameterMutablePlaying
	controllable = playing | gst.ParameterControllable
)

// beforeStart marks a property that takes effect when the element next starts.
func (p property[S]) beforeStart() property[S] {
	p.flags = glib.ParameterReadWrite | gst.ParameterMutableReady
	return p
}

// resolved marks a property whose value must be parsed or loaded, and may be refused. resolve runs at
// the start, where a failure is an error, and at each change from then on, where it is a warning and
// the old settings stay. The stream goes on meanwhile.
func (p property[S]) resolved(resolve func(*S) error) property[S] {
	p.resolve = resolve
	return p
}

func specs[S any](properties []property[S], defaults S) []*glib.ParamSpec {
	var all []*glib.ParamSpec
	for _, p := range properties {
		all = append(all, p.spec(&defaults, p.flags))
	}
	return all
}

// plain is a property whose field has the Go type that go-glib gives its values.
func plain[S, T any](field func(*S) *T, set func(*glib.Value, T), flags glib.ParameterFlags,
	spec func(initial T, flags glib.ParameterFlags) *glib.ParamSpec,
) property[S] {
	return property[S]{
		spec:  func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec { return spec(*field(defaults), flags) },
		flags: flags,
		write: func(s *S, value *glib.Value) {
			held, _ := value.GoValue() // GObject has checked the type
			*field(s) = held.(T)
		},
		read: func(s *S, value *glib.Value) { set(value, *field(s)) },
	}
}

func number[S any](name, blurb string, minimum, maximum float64, field func(*S) *float64) property[S] {
	return plain(field, (*glib.Value).SetDouble, controllable, func(initial float64, flags glib.ParameterFlags) *glib.ParamSpec {
		return glib.NewFloat64Param(name, name, blurb, minimum, maximum, initial, flags)
	})
}

func integer[S any](name, blurb string, minimum, maximum int, field func(*S) *int) property[S] {
	return plain(field, (*glib.Value).SetInt, controllable, func(initial int, flags glib.ParameterFlags) *glib.ParamSpec {
		return glib.NewIntParam(name, name, blurb, minimum, maximum, initial, flags)
	})
}

func toggle[S any](name, blurb string, field func(*S) *bool) property[S] {
	return plain(field, (*glib.Value).SetBool, playing, func(initial bool, flags glib.ParameterFlags) *glib.ParamSpec {
		return glib.NewBoolParam(name, name, blurb, initial, flags)
	})
}

// text is a string property. Setting NULL empties it.
func text[S any](name, blurb string, field func(*S) *string) property[S] {
	return property[S]{
		spec: func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec {
			return glib.NewStringParam(name, name, blurb, field(defaults), flags)
		},
		flags: playing,
		write: func(s *S, value *glib.Value) { *field(s) = gstbridge.TextValue(value) },
		read:  func(s *S, value *glib.Value) { value.SetString(*field(s)) },
	}
}

// duration is a property of nanoseconds in a uint64.
func duration[S any](name, blurb string, field func(*S) *time.Duration) property[S] {
	return property[S]{
		spec: func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec {
			return glib.NewUint64Param(name, name, blurb, 0, math.MaxInt64, uint64(*field(defaults)), flags)
		},
		flags: controllable,
		write: func(s *S, value *glib.Value) {
			held, _ := value.GoValue() // GObject has checked the type
			*field(s) = time.Duration(held.(uint64))
		},
		read: func(s *S, value *glib.Value) { value.SetUInt64(uint64(*field(s))) },
	}
}

// choices lists an enumeration's values by number. The numbers are public, so new ones go last.
type choices = []gstbridge.Choice

func enumeration[S any, E ~int](name, blurb, typeName string, values choices, field func(*S) *E) property[S] {
	return property[S]{
		spec: func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec {
			return gstbridge.NewEnumParam(name, blurb, typeName, values, int(*field(defaults)), flags)
		},
		flags: playing,
		write: func(s *S, value *glib.Value) { *field(s) = E(gstbridge.EnumValue(value)) },
		read:  func(s *S, value *glib.Value) { value.SetEnum(int(*field(s))) },
	}
}
