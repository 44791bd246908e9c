// Package movie carries from one MP4 or Matroska file to another what GStreamer's muxers leave out:
// the date, the chapters, the tags of the file and of each track, and each track's flags, name and language.
package movie

import (
	"io"
	"os"
	"time"
)

// maxHeader bounds one part of a file's header. A larger one is left out.
const maxHeader = 16 << 20

// Family is a kind of container.
type Family int

// The families. MP4 includes QuickTime, and Matroska WebM.
const (
	Other Family = iota
	MP4
	Matroska
)

// Outline is what a file says of itself and of its tracks.
type Outline struct {
	Family   Family
	Created  time.Time // zero if unknown
	Chapters []Chapter
	Tracks   map[int]Track // by their numbers in the file
	// Texts are the title and the like, by GStreamer's names. Read leaves them to the caller.
	Texts map[string]string
	// TagCount counts the tags that are not a single track's, but for those of the encoding.
	TagCount int
	// Extras names what neither GStreamer nor this package carries.
	Extras []string

	tags, keyedTags []byte // as the family stores them
	editions        []byte // Matroska's chapters, of which Chapters has only the first edition and language
}

// Chapter is a named place in a video.
type Chapter struct {
	Start, End time.Duration // End is zero if unknown
	Title      string
}

// The values of Track.Group.
const (
	Sounds = iota + 1
	Subtitles
)

// Track describes one track.
type Track struct {
	Default, Forced bool
	Name            string
	Language        string // ISO 639-2
	// HoldsChapters marks a text track that is no subtitle.
	HoldsChapters bool
	// Group, if set, is shared by the tracks of which a player plays one.
	Group int
	// HasTags is set if it has tags besides its name and those of the encoding. Only the same family keeps them.
	HasTags bool

	copied []byte // Matroska's language with its region, and flags for commentary and the like
	uid    uint64 // by which Matroska's tags name it
	tags   []byte // as the family stores them
}

// Read returns a file's outline, as far as it is whole. Damage is for the demuxer to report.
func Read(path string) Outline {
	o := Outline{Tracks: map[int]Track{}}
	file, err := os.Open(path)
	if err != nil {
		return o
	}
	defer file.Close()
	var head [8]byte
	if _, err := io.ReadFull(file, head[:]); err != nil {
		return o
	}
	switch kind := string(head[4:]); {
	case string(head[:4]) == matroskaMagic:
		o.readMatroska(file)
	case kind == "ftyp" || kind == "moov" || kind == "mdat" || kind == "wide" || kind == "free":
		o.readMP4(file)
	}
	return o
}

// AtSpeed returns the outline of the video played that many times as fast.
func (o Outline) AtSpeed(speed float64) Outline {
	chapters := o.Chapters
	o.Chapters, o.editions = nil, nil
	for _, c := range chapters {
		o.Chapters = append(o.Chapters, Chapter{time.Duration(float64(c.Start) / speed), time.Duration(float64(c.End) / speed), c.Title})
	}
	return o
}
