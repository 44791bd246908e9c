package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// pasted matches what comes along with copied text, and that YAML would report obscurely.
var pasted = regexp.MustCompile("^```|^ *\u00A0|^[^#]*:\u00A0")

// parse returns the one document of a file in UTF-8, or in UTF-16 with a byte order mark.
func parse(content []byte) (*yaml.Node, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(content, []byte("\n")) {
		if !utf8.Valid(line) || bytes.ContainsAny(line, "\x00\uFFFD") {
			return nil, fmt.Errorf("line %d: not UTF-8 text; save a configuration as UTF-8, and give a video as a file:// URL", i+1)
		}
		if pasted.Match(line) {
			return nil, fmt.Errorf("line %d: a no-break space or a ``` fence, as from a web page; retype the space, or remove the fence", i+1)
		}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the file is empty; it needs version: 1 and cameras")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s; indent with spaces, and quote text that has punctuation", strings.TrimPrefix(err.Error(), "yaml: "))
		case isNull(document.Content[0]):
		case root != nil:
			return nil, at(&document, "a second document starts; keep to one")
		default:
			root = document.Content[0]
			tidy(root)
		}
	}
}

func at(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// tidy makes every key text, so that a camera may be called null, and joins a map's merges into one list,
// which is the only way that the decoder takes several.
func tidy(n *yaml.Node) {
	for _, child := range n.Content {
		tidy(child)
	}
	if n.Kind != yaml.MappingNode {
		return
	}
	var content, bases []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag != "!!merge":
			key.Tag, content = "!!str", append(content, key, value)
		case value.Kind == yaml.SequenceNode:
			bases = append(bases, value.Content...)
		case !isNull(value):
			bases = append(bases, value)
		}
	}
	merge := []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<"}, {Kind: yaml.SequenceNode, Content: bases}}
	n.Content = slices.Concat(content, merge)
}

// expected says in a user's words what the decoder wanted. Its own words quote the value, which may hold a password.
var (
	mismatch = regexp.MustCompile(`(?s)cannot unmarshal .* into (string|bool|.*)$`)
	expected = map[string]string{"string": "one value, not a list or a map; put text in quotes", "bool": "true or false"}
)

func decode(n *yaml.Node, to any) error {
	err := n.Decode(to)
	if faults, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(mismatch.ReplaceAllStringFunc(faults.Errors[0], func(fault string) string {
			return "expected " + cmp.Or(expected[mismatch.FindStringSubmatch(fault)[1]], "lines of key: value, or {} for the defaults")
		}))
	}
	if err != nil && !strings.HasPrefix(err.Error(), "line ") {
		return at(n, "%s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return err
}

// entry is a value of a map, whose node has the line of its key unless it was merged in.
type entry struct {
	name  string
	value *yaml.Node
}

// strayNumber matches the keys that YAML makes of the rest of {zones: door:0,0,0.5,1}.
var strayNumber = regexp.MustCompile(`^\.?\d`)

// entries returns those of a map in the file's order. Nothing counts as an empty map.
func entries(n *yaml.Node) (all []entry, err error) {
	for pair := range slices.Chunk(n.Content, 2) {
		if n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle != 0 && strayNumber.MatchString(pair[0].Value) && isNull(pair[1]) {
			return nil, at(pair[0], "within { }, a comma ends the value; put a value that has commas in quotes, and write decimals with a point")
		}
	}
	var values map[string]yaml.Node
	err = decode(n, &values)
	for name, value := range values {
		all = append(all, entry{name, &value})
	}
	slices.SortFunc(all, func(a, b entry) int { return cmp.Or(a.value.Line-b.value.Line, a.value.Column-b.value.Column) })
	for _, e := range all {
		if i := slices.IndexFunc(n.Content, func(key *yaml.Node) bool { return key.Value == e.name }); i >= 0 && i%2 == 0 && e.value.Content != nil {
			e.value.Line = n.Content[i].Line
		}
	}
	return all, err
}

// decodeKeys reads a map into a struct, and refuses any key that the struct has no tag for.
func decodeKeys[T any](n *yaml.Node) (keys T, err error) {
	given, err := entries(n)
	if err != nil {
		return keys, err
	}
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if !field.Anonymous {
			known = append(known, field.Tag.Get("yaml"))
		}
	}
	slices.Sort(known)
	for _, e := range given {
		if !slices.Contains(known, e.name) {
			name, _, _ := strings.Cut(e.name, ":") // with no space after the colon, a key holds its value
			return keys, at(e.value, "unknown key %q; the keys here are %s", name, strings.Join(known, ", "))
		}
	}
	return keys, decode(n, &keys)
}
