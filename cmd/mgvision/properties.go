package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// propertyFlags mirrors an element's properties as flags.
type propertyFlags struct {
	factory    string
	properties []gstbridge.PropertyInfo
}

func newPropertyFlags(factory string) (propertyFlags, error) {
	properties, err := gstbridge.DescribeProperties(factory)
	return propertyFlags{factory: factory, properties: properties}, err
}

// showDefault has the help give a property the command's default, not the element's.
func (f propertyFlags) showDefault(name, value string) {
	for i := range f.properties {
		if f.properties[i].Name == name {
			f.properties[i].Default = value
		}
	}
}

// omit leaves those properties without a flag.
func (f *propertyFlags) omit(names ...string) {
	f.properties = slices.DeleteFunc(f.properties, func(p gstbridge.PropertyInfo) bool { return slices.Contains(names, p.Name) })
}

// only leaves all other properties without a flag.
func (f *propertyFlags) only(names ...string) {
	f.properties = slices.DeleteFunc(f.properties, func(p gstbridge.PropertyInfo) bool { return !slices.Contains(names, p.Name) })
}

// addTo appends the flags to a command's own, and has it run action with the properties that the
// command line sets.
func (f propertyFlags) addTo(command *cli.Command, action func(c *cli.Context, properties map[string]string) error) *cli.Command {
	for _, p := range f.properties {
		command.Flags = append(command.Flags, flagFor(p))
	}
	command.Action = func(c *cli.Context) error {
		given := map[string]string{}
		for _, p := range f.properties {
			if c.IsSet(p.Name) {
				given[p.Name] = fmt.Sprint(c.Value(p.Name))
			}
		}
		if err := (media.Element{Factory: f.factory, Properties: given}).Check(); err != nil {
			return misuse(c, "%v", err)
		}
		return action(c, given)
	}
	return command
}

func flagFor(p gstbridge.PropertyInfo) cli.Flag {
	// urfave/cli would take a backquoted word for the value's name.
	usage := strings.ReplaceAll(strings.TrimSuffix(p.Blurb, "."), "`", "")
	switch {
	case p.Kind == gstbridge.ValueBool:
		return &cli.BoolFlag{Name: p.Name, Usage: usage, Value: p.Default == "true"}
	case media.IsTime(p.Name):
		usage = strings.TrimSuffix(usage, ", in nanoseconds") + " [" + media.TimeValues + "]"
		if d, err := time.ParseDuration(p.Default + "ns"); err == nil {
			p.Default = d.String()
		}
	case p.Kind != gstbridge.ValueText:
		usage += " [" + p.Values() + "]"
	}
	return &cli.StringFlag{Name: p.Name, Usage: usage, DefaultText: p.Default}
}
