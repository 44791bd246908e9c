package eigen

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
)

// These must never be written again. The first two hold studio() at 12x9; package search tests the third.
const version1, version2, version2Search = "testdata/version1.eigen", "testdata/version2.eigen", "testdata/version2-search.eigen"

func TestEachVersionOpens(t *testing.T) {
	opens(ct.New(t), version1, "grey")
	opens(ct.New(t), version2, "gray")
}

func opens(r *ct.Rig, path, gray string) {
	model, err := Load(path)
	r.Must(err)
	defer model.Release()
	m := matcher(r, model)
	for _, l := range studio() {
		last := len(l.pictures) - 1
		got := match(r, m, r.Gray("GRAY8", l.pictures[last]), compute.Colorimetry{})
		stored := strings.Replace(l.name, "gray", gray, 1)
		if got.Label != stored || got.Error > 1e-3 || l.name == "pan" && (got.View != "view 4" || len(got.Coefficients) != 2) {
			r.Errorf("%s, %s: got %+v", path, l.name, got)
		}
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	r, folder := ct.New(t), t.TempDir()
	good, err := os.ReadFile(version1)
	r.Must(err)
	edited := func(edit func([]byte), reseal bool) []byte {
		content := slices.Clone(good)
		if edit(content); reseal {
			seal(content)
		}
		return content
	}
	replaced := func(old, with string) []byte {
		return edited(func(b []byte) { copy(b, bytes.Replace(b, []byte(old), []byte(with), 1)) }, true)
	}
	for want, content := range map[string][]byte{
		"is empty":              {},
		"not an mgvision model": []byte("\x89PNG\r\n\x1a\n"),
		"cut short at byte 5":   good[:5],
		"cut short at byte 900": good[:900],
		"1 bytes follow":        append(slices.Clone(good), 0),
		"checksum":              edited(func(b []byte) { b[len(b)/2] ^= 1 }, false),
		"version 3 is newer":    edited(func(b []byte) { b[8] = 3 }, false),
		"limit of 8 GiB":        edited(func(b []byte) { b[21] = 1 }, false),
		"header is impossible":  edited(func(b []byte) { b[31] = 0xff }, true),
		"cannot be read":        replaced(`"labels":[`, `"labels":{`),
		"index is impossible":   replaced(`"width":12`, `"width":-1`),
		"does not fit":          replaced(`"components":2`, `"components":1`),
		"impossible number":     edited(func(b []byte) { binary.LittleEndian.PutUint64(b[len(b)-8:], 0x7ff8<<48) }, true),
	} {
		path := filepath.Join(folder, "bad.eigen")
		r.Must(os.WriteFile(path, content, 0o600))
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "model "+path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	huge, pipe := filepath.Join(folder, "huge"), filepath.Join(folder, "pipe")
	r.Must(os.WriteFile(huge, good, 0o600))
	r.Must(os.Truncate(huge, MaxBytes+1))
	r.Must(syscall.Mkfifo(pipe, 0o600))
	for path, want := range map[string]string{huge: "limit", pipe: "not a file", folder: "not a file", huge + "r": "no such file"} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFileIsLoadedOnceUntilItIsReplaced(t *testing.T) {
	r, path := ct.New(t), filepath.Join(t.TempDir(), "model")
	save := func(labels ...lesson) {
		var content bytes.Buffer
		model, _ := train(r, DefaultOptions(), labels...)
		_, err := model.WriteTo(&content)
		r.Must(err)
		r.Must(os.WriteFile(path, content.Bytes(), 0o600))
	}
	load := func() *Model {
		model, err := Load(path)
		r.Must(err)
		return model
	}
	save(studio()...)
	first, second := load(), load()
	save(studio()[:2]...)
	third := load()
	if first != second || len(first.Labels) != 5 || len(third.Labels) != 2 {
		t.Errorf("got %p, %p and %p", first, second, third)
	}
	for _, model := range []*Model{first, second, third} {
		model.Release()
	}
	if len(loaded.models) != 0 {
		t.Errorf("%d models are still loaded", len(loaded.models))
	}
}

// FuzzParse mends each file's length and checksum, so that the changes get past them.
func FuzzParse(f *testing.F) {
	for _, path := range []string{version1, version2, version2Search} {
		good, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(good)
		f.Add(good[:headerBytes+40])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if len(content) < headerBytes {
			return
		}
		content = slices.Clone(content)
		binary.LittleEndian.PutUint64(content[checksumEnd:], uint64(len(content)))
		seal(content)
		model, err := read(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return
		}
		r := ct.New(t)
		if r.Cleanup(model.Release); model.Searches() {
			if l := model.Labels[0]; len(model.Picture(0, model.Pictures(0)-1)) == 0 || len(l.Target.Views) != len(l.Views)*l.Target.Fine.Components {
				t.Errorf("got %+v", l)
			}
			return
		}
		if got := match(r, matcher(r, model), r.Gray("GRAY8", ct.Shapes(ct.Size(9, 7))), compute.Colorimetry{}); got.Nearest == "" || !(got.Error >= 0) {
			t.Errorf("got %+v", got)
		}
	})
}
