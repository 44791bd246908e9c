package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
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
		}
	}
}

func at(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

type entry struct{ key, value *yaml.Node }

// entries returns a map's own entries, then those that << merges in. Nothing counts as an empty map.
func entries(n *yaml.Node) ([]entry, error) { return merged(n, map[*yaml.Node]bool{}) }

func merged(n *yaml.Node, visited map[*yaml.Node]bool) (all []entry, err error) {
	if isNull(n) || visited[n] {
		return nil, nil
	}
	if visited[n] = true; n.Kind != yaml.MappingNode {
		return nil, at(n, "expected lines of key: value, or {} for none")
	}
	var bases []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		switch {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			bases = append(bases, value.Content...)
		case key.ShortTag() == "!!merge":
			bases = append(bases, value)
		case lines[key.Value] != 0:
			return nil, at(key, "%q is already on line %d; give it once", key.Value, lines[key.Value])
		default:
			all, lines[key.Value] = append(all, entry{key, value}), key.Line
		}
	}
	for _, base := range bases {
		inherited, err := merged(resolve(base), visited)
		if err != nil {
			return nil, err
		}
		for _, e := range inherited {
			if lines[e.key.Value] == 0 {
				all, lines[e.key.Value] = append(all, e), e.key.Line
			}
		}
	}
	return all, nil
}

// field reads one value.
type field func(*yaml.Node) error

// keys are those that a map may have.
type keys map[string]field

func (k keys) read(n *yaml.Node) error {
	given, err := entries(n)
	if err != nil {
		return err
	}
	for _, e := range given {
		read, known := k[e.key.Value]
		if !known {
			name, _, _ := strings.Cut(e.key.Value, ":") // with no space after the colon, a key holds its value
			return at(e.key, "unknown key %q; the keys here are %s", name, strings.Join(slices.Sorted(maps.Keys(k)), ", "))
		}
		if err := read(e.value); err != nil {
			return err
		}
	}
	return nil
}

func text(to *string) field {
	return func(n *yaml.Node) error {
		if n.Kind != yaml.ScalarNode {
			return at(n, "expected one value, not a list or a map; put text in quotes")
		}
		if !isNull(n) {
			*to = n.Value
		}
		return nil
	}
}

func boolean(to *bool) field {
	return func(n *yaml.Node) error {
		if n.Decode(to) != nil {
			return at(n, "expected true or false")
		}
		return nil
	}
}

func duration(to *time.Duration) field {
	return func(n *yaml.Node) (err error) {
		if *to, err = time.ParseDuration(n.Value); err != nil || *to < time.Second {
			return at(n, "expected a time of a second or more, with its unit, such as 30s, 5m or 72h")
		}
		return nil
	}
}
