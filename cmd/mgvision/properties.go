package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/gstbridge"
	"github.com/mgvision/mgvision/internal/media"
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

// omit leaves properties without a flag of this kind.
func (f *propertyFlags) omit(names ...string) {
	f.properties = slices.DeleteFunc(f.properties, func(p gstbridge.PropertyInfo) bool { return slices.Contains(names, p.Name) })
}

func (f propertyFlags) flags() []cli.Flag {
	var flags []cli.Flag
	for _, p := range f.properties {
		// urfave/cli would take a backquoted word for the value's name.
		usage := strings.ReplaceAll(strings.TrimSuffix(p.Blurb, "."), "`", "")
		switch p.Kind {
		case gstbridge.ValueBool:
			flags = append(flags, &cli.BoolFlag{Name: p.Name, Usage: usage, Value: p.Default == "true"})
			continue
		case gstbridge.ValueText:
		default:
			usage += " [" + p.Values() + "]"
		}
		flags = append(flags, &cli.StringFlag{Name: p.Name, Usage: usage, DefaultText: p.Default})
	}
	return flags
}

// given returns the properties that the command line sets.
func (f propertyFlags) given(c *cli.Context) (map[string]string, error) {
	given := map[string]string{}
	for _, p := range f.properties {
		if c.IsSet(p.Name) {
			given[p.Name] = fmt.Sprint(c.Value(p.Name))
		}
	}
	if err := (media.Element{Factory: f.factory, Properties: given}).Check(); err != nil {
		return nil, misuse(c, "%v", err)
	}
	return given, nil
}
