package base

import (
	"math"
	"time"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// Property ties a GObject property to a field of the settings S. Its default is that field in the
// default settings.
type Property[S any] struct {
	spec  func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec
	flags glib.ParameterFlags
	write func(*S, *glib.Value)
	read  func(*S, *glib.Value)
	// resolve is nil except in a property from Resolved.
	resolve func(*S) error
}

const (
	playing      = glib.ParameterReadWrite | gst.ParameterMutablePlaying
	controllable = playing | gst.ParameterControllable
)

// BeforeStart marks a property that takes effect when the element next starts.
func (p Property[S]) BeforeStart() Property[S] {
	p.flags = glib.ParameterReadWrite | gst.ParameterMutableReady
	return p
}

// Resolved marks a property whose value must be parsed or loaded, and may be refused. resolve runs at
// the start, where a failure is an error, and at each change from then on, where it is a warning and
// the old settings stay. The stream goes on meanwhile.
func (p Property[S]) Resolved(resolve func(*S) error) Property[S] {
	p.resolve = resolve
	return p
}

func specs[S any](properties []Property[S], defaults S) []*glib.ParamSpec {
	var all []*glib.ParamSpec
	for _, p := range properties {
		all = append(all, p.spec(&defaults, p.flags))
	}
	return all
}

// plain is a property whose field has the Go type that go-glib gives its values.
func plain[S, T any](field func(*S) *T, set func(*glib.Value, T), flags glib.ParameterFlags,
	spec func(initial T, flags glib.ParameterFlags) *glib.ParamSpec,
) Property[S] {
	return Property[S]{
		spec:  func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec { return spec(*field(defaults), flags) },
		flags: flags,
		write: func(s *S, value *glib.Value) {
			held, _ := value.GoValue() // GObject has checked the type
			*field(s) = held.(T)
		},
		read: func(s *S, value *glib.Value) { set(value, *field(s)) },
	}
}

// Number is a property of a float64 within a range.
func Number[S any](name, blurb string, minimum, maximum float64, field func(*S) *float64) Property[S] {
	return plain(field, (*glib.Value).SetDouble, controllable, func(initial float64, flags glib.ParameterFlags) *glib.ParamSpec {
		return glib.NewFloat64Param(name, name, blurb, minimum, maximum, initial, flags)
	})
}

// Integer is a property of an int within a range.
func Integer[S any](name, blurb string, minimum, maximum int, field func(*S) *int) Property[S] {
	return plain(field, (*glib.Value).SetInt, controllable, func(initial int, flags glib.ParameterFlags) *glib.ParamSpec {
		return glib.NewIntParam(name, name, blurb, minimum, maximum, initial, flags)
	})
}

// Toggle is a property of a bool.
func Toggle[S any](name, blurb string, field func(*S) *bool) Property[S] {
	return plain(field, (*glib.Value).SetBool, playing, func(initial bool, flags glib.ParameterFlags) *glib.ParamSpec {
		return glib.NewBoolParam(name, name, blurb, initial, flags)
	})
}

// Text is a string property. Setting NULL empties it.
func Text[S any](name, blurb string, field func(*S) *string) Property[S] {
	return Property[S]{
		spec: func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec {
			return glib.NewStringParam(name, name, blurb, field(defaults), flags)
		},
		flags: playing,
		write: func(s *S, value *glib.Value) { *field(s) = gstbridge.TextValue(value) },
		read:  func(s *S, value *glib.Value) { value.SetString(*field(s)) },
	}
}

// Duration is a property of nanoseconds in a uint64.
func Duration[S any](name, blurb string, field func(*S) *time.Duration) Property[S] {
	return Property[S]{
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

// Choices lists an enumeration's values by number. The numbers are public, so new ones go last.
type Choices = []gstbridge.Choice

// Enumeration is a property with named values, whose GType has that name.
func Enumeration[S any, E ~int](name, blurb, typeName string, values Choices, field func(*S) *E) Property[S] {
	return Property[S]{
		spec: func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec {
			return gstbridge.NewEnumParam(name, blurb, typeName, values, int(*field(defaults)), flags)
		},
		flags: playing,
		write: func(s *S, value *glib.Value) { *field(s) = E(gstbridge.EnumValue(value)) },
		read:  func(s *S, value *glib.Value) { value.SetEnum(int(*field(s))) },
	}
}

// Flags is a property with a set of named values. The first is the empty set, and each further one takes the next bit.
func Flags[S any, F ~uint](name, blurb, typeName string, values Choices, field func(*S) *F) Property[S] {
	return Property[S]{
		spec: func(defaults *S, flags glib.ParameterFlags) *glib.ParamSpec {
			return gstbridge.NewFlagsParam(name, blurb, typeName, values, uint(*field(defaults)), flags)
		},
		flags: playing,
		write: func(s *S, value *glib.Value) { *field(s) = F(gstbridge.FlagsValue(value)) },
		read:  func(s *S, value *glib.Value) { gstbridge.SetFlagsValue(value, uint(*field(s))) },
	}
}
