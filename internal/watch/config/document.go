package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// document is YAML text that is edited at the places of its nodes. An edit returns the new text.
type document struct {
	text string
	json bool // and is to stay so
}

// child returns a key of a map and its value, unless it lacks them or has only merged them.
func child(n *yaml.Node, name string) (key, value *yaml.Node) {
	if n != nil && n.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.Content, 2) {
			if pair[0].Value == name {
				return pair[0], pair[1]
			}
		}
	}
	return nil, nil
}

func (d document) pair(key, value string) string {
	if d.json {
		key = strconv.Quote(key)
	}
	return key + ": " + value
}

// lineBreak matches what YAML counts as one.
var lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]|$")

// nextLine returns where the line after a place starts, and what ends the one before.
func (d document) nextLine(at int) (start int, ending string) {
	span := lineBreak.FindStringIndex(d.text[at:])
	return at + span[1], d.text[at+span[0] : at+span[1]]
}

// offset returns where a node starts. Columns count characters.
func (d document) offset(n *yaml.Node) (at int) {
	for range n.Line - 1 {
		at, _ = d.nextLine(at)
	}
	column := 0
	for i := range d.text[at:] {
		if column++; column == n.Column {
			return at + i
		}
	}
	return len(d.text)
}

// replace puts text in the place of a scalar or an alias.
func (d document) replace(n *yaml.Node, with string) string {
	start := d.offset(n)
	if n.Kind == yaml.AliasNode {
		return d.text[:start] + with + d.text[min(start+1+len(n.Value), len(d.text)):]
	}
	if n.Value == "" && n.Style == 0 {
		return d.text[:start] + " " + with + d.text[start:]
	}
	// A node does not say where it ends. That is the shortest text that reads as its value.
	const maxSpelling = 4096 // the bytes of quotes, escapes and indentation
	for end := start + len(n.Value); end <= min(len(d.text), start+len(n.Value)+maxSpelling); end++ {
		var read yaml.Node
		if yaml.Unmarshal([]byte(d.text[start:end]), &read) == nil && len(read.Content) > 0 &&
			strings.TrimSpace(read.Content[0].Value) == strings.TrimSpace(n.Value) {
			return d.text[:start] + with + d.text[end:]
		}
	}
	return d.text
}

// insert puts a pair at the start of the map under a key.
func (d document) insert(key, n *yaml.Node, pair string) string {
	if n.Kind == yaml.AliasNode {
		return d.replace(n, "{<<: *"+n.Value+", "+pair+"}")
	}
	if n.Style&yaml.FlowStyle != 0 {
		at := d.offset(n)
		if at += strings.IndexByte(d.text[at:], '{') + 1; len(n.Content) > 0 {
			pair += ", "
		}
		return d.text[:at] + pair + d.text[at:]
	}
	at, ending := d.nextLine(d.offset(key))
	return d.text[:at] + strings.Repeat(" ", n.Content[0].Column-1) + pair + ending + d.text[at:]
}
