package movie

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func read(t *testing.T, content []byte) Outline {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func simpleTag(name string) []byte {
	return encode(idSimpleTag, encode(idTagName, []byte(name)), encode(idTagText, []byte("1")))
}

func edition(title string) []byte {
	return encode(idEdition, encode(idChapter, encodeNumber(idChapterUID, 77), encode(idChapterDisplay, encode(idCaption, []byte(title)))))
}

// matroska has what FFmpeg does not write: a tag for two tracks that comes before them, two editions, and a region.
var matroska = slices.Concat(encode(number([]byte(matroskaMagic))), encode(idSegment,
	encode(idTags, encode(idTag, encode(idTargets, encodeNumber(idTargetTrack, 11), encodeNumber(idTargetTrack, 22)), simpleTag("BPS"), simpleTag("MOOD"))),
	encode(idTracks,
		encode(idTrack, encodeNumber(idTrackNumber, 1), encodeNumber(idTrackUID, 11)),
		encode(idTrack, encodeNumber(idTrackNumber, 2), encodeNumber(idTrackUID, 22), encode(idLanguageBCP47, []byte("pt-BR")))),
	encode(idChapters, edition("first"), edition("second"))))

func TestMatroskaKeepsEditionsRegionsAndSharedTags(t *testing.T) {
	o := read(t, matroska)
	want := slices.Concat(encode(idChapters, edition("first"), edition("second")),
		encode(idTags, encode(idTag, encode(idTargets, encodeNumber(idTargetTrack, 22)), simpleTag("MOOD"))))
	if got := o.matroskaExtras([]int{2}); !bytes.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
	if got := o.Tracks[2].encode(); !bytes.Contains(got, []byte("pt-BR")) {
		t.Errorf("the track is %q", got)
	}
}

func FuzzRead(f *testing.F) {
	tags := encodeBox("udta", slices.Concat(encodeChapters([]Chapter{{Title: "one"}}), encodeBox("name", []byte("a")),
		encodeBox("meta", append(make([]byte, 4), encodeBox("ilst", encodeBox("\xa9nam", nil))...))))
	trak := encodeBox("trak", slices.Concat(encodeBox("tkhd", make([]byte, 84)), encodeBox("mdia", encodeBox("mdhd", make([]byte, 24))), tags))
	f.Add(encodeBox("moov", slices.Concat(encodeBox("mvhd", make([]byte, 100)), trak, tags)))
	f.Add(matroska)
	f.Fuzz(func(t *testing.T, content []byte) { read(t, content).AtSpeed(2).WritingApp() })
}
