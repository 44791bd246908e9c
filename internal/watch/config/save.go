package config

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
)

// SaveFlow writes some of a camera's properties of mgflow to a file, and leaves every other byte of it as it is.
func SaveFlow(path, camera string, changes Properties) error {
	content, err := readFile(path)
	if err != nil {
		return err
	}
	r := reader{check: func(_, _, _ string) error { return nil }}
	want, err := r.config(content)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	i := want.Find(camera)
	if i < 0 {
		return fmt.Errorf("%s does not list this camera", path)
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return fmt.Errorf("%s is in UTF-16, and only UTF-8 is written", path)
	}
	want.Cameras[i] = want.Cameras[i].WithFlow(changes)
	text, marked := strings.CutPrefix(string(content), byteOrderMark)
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(changes))) { // each new one comes first
		text = withProperty(text, camera, key, changes[key])
	}
	if got, err := r.config([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s cannot be changed for this camera alone, as when others share its settings through an anchor", path)
	}
	if marked {
		text = byteOrderMark + text
	}
	return replace(path, text)
}

const byteOrderMark = "\uFEFF"

// FlowText returns properties of mgflow as the lines to put under a camera.
func FlowText(properties Properties) string {
	text := "mgflow:\n"
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		text += fmt.Sprintf("  %s: %s\n", key, scalar(properties[key]))
	}
	return text
}

// scalar spells a value so that it is also JSON.
func scalar(value string) string {
	if _, err := strconv.ParseFloat(value, 64); err == nil && json.Valid([]byte(value)) {
		return value
	}
	return strconv.Quote(value)
}

// replace gives the file that a path leads to new content, whole or not at all, and keeps its owner.
func replace(path, text string) error {
	probe, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	defer probe.Close()
	info, err := probe.Stat()
	if err == nil && info.Mode().Perm()&0o222 == 0 { // which does not stop root
		err = fmt.Errorf("%s is read-only", path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return err
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write([]byte(text)); err != nil {
		return atomicfile.Explain(path, err)
	}
	owner := info.Sys().(*syscall.Stat_t)
	_ = os.Chown(file.Name(), int(owner.Uid), int(owner.Gid)) // only root may give a file away
	return file.Commit(context.Background())
}

// withProperty returns a document with one property of a camera's mgflow set. The YAML library would write all of
// it anew, without its blank lines and its alignment. The caller checks the result.
func withProperty(text, camera, key, value string) string {
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) != nil || len(root.Content) == 0 {
		return text
	}
	_, cameras := child(root.Content[0], "cameras")
	cameraKey, own := child(cameras, camera)
	if own == nil {
		return text
	}
	d := document{text, json.Valid([]byte(text))}
	flowKey, flow := child(own, "mgflow")
	if underscored, _ := child(flow, strings.ReplaceAll(key, "-", "_")); underscored != nil {
		key = underscored.Value
	}
	pair := d.pair(key, scalar(value))
	switch _, old := child(flow, key); {
	case old != nil:
		return d.replace(old, scalar(value))
	case flow == nil: // the camera may have merged some
		var merged struct{ Mgflow Properties }
		_ = own.Decode(&merged) // the caller has read it
		for _, name := range slices.Sorted(maps.Keys(merged.Mgflow)) {
			if name != key {
				pair += ", " + d.pair(name, scalar(merged.Mgflow[name]))
			}
		}
		return d.insert(cameraKey, own, d.pair("mgflow", "{"+pair+"}"))
	case flow.Kind == yaml.ScalarNode:
		return d.replace(flow, "{"+pair+"}")
	}
	return d.insert(flowKey, flow, pair)
}
