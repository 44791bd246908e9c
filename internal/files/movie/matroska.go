package movie

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

const matroskaMagic = "\x1a\x45\xdf\xa3"

// The ids of Matroska's elements.
const (
	idVoid, idSegment, idAttachments                          = 0xec, 0x18538067, 0x1941a469
	idSeekHead, idSeekID, idSeekPosition                      = 0x114d9b74, 0x53ab, 0x53ac
	idInfo, idDate, idWritingApp                              = 0x1549a966, 0x4461, 0x5741
	idTracks, idTrack, idTrackNumber, idName, idLanguage      = 0x1654ae6b, 0xae, 0xd7, 0x536e, 0x22b59c
	idDefault, idForced, idFirstRole, idLastRole              = 0x88, 0x55aa, 0x55ab, 0x55af
	idChapters, idEdition, idChapter, idChapterUID            = 0x1043a770, 0x45b9, 0xb6, 0x73c4
	idChapterStart, idChapterEnd, idChapterDisplay, idCaption = 0x91, 0x92, 0x80, 0x85
	idTags, idTag, idTargets, idTargetTrack                   = 0x1254c367, 0x7373, 0x63c0, 0x63c5
	idTitle, idSimpleTag, idTagName, idTagText                = 0x7ba9, 0x67c8, 0x45a3, 0x4487
	idTrackUID, idLanguageBCP47, idChecksum                   = 0x73c5, 0x22b59d, 0xbf
)

var matroskaEpoch = time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)

func segmentOf(file *os.File) element {
	size, _ := file.Seek(0, io.SeekEnd) // a failure leaves nothing to read
	return element{SectionReader: io.NewSectionReader(file, 0, size)}.child(idSegment)
}

func (o *Outline) readMatroska(file *os.File) {
	o.Family = Matroska
	trackTags := map[uint64][]byte{} // by uid; they may come before the tracks
	for e := range segmentOf(file).children() {
		switch e.id {
		case idInfo:
			if date := e.child(idDate); date.Size() > 0 {
				o.Created = matroskaEpoch.Add(time.Duration(date.number()))
			}
			if e.child(idTitle).text() != "" {
				o.TagCount++
			}
		case idTracks:
			for track := range e.children() {
				if track.id == idTrack {
					o.Tracks[int(track.child(idTrackNumber).number())] = readTrack(track)
				}
			}
		case idChapters:
			o.Chapters, o.editions = readChapters(e.child(idEdition), 0), e.bytes()
		case idTags:
			o.readTags(e, trackTags)
		case idAttachments:
			o.Extras = append(o.Extras, "attachments, such as fonts and covers,")
		}
	}
	for n, t := range o.Tracks {
		t.tags, t.HasTags = trackTags[t.uid], trackTags[t.uid] != nil
		o.Tracks[n] = t
		delete(trackTags, t.uid)
	}
}

// encodingTag matches the names of tags that are true only of the old encoding. FFmpeg may append a language to them.
var encodingTag = regexp.MustCompile(`(?i)^(ENCODER\w*|DURATION|BPS|NUMBER_OF_(FRAMES|BYTES)|_STATISTICS_\w+|` +
	`HANDLER_NAME|VENDOR_ID|ALPHA_MODE|MAJOR_BRAND|MINOR_VERSION|COMPATIBLE_BRANDS)(-\w+)?$`)

// readTags adds the file's tags to the outline, and a copy for each track that a tag names to trackTags.
func (o *Outline) readTags(tags element, trackTags map[uint64][]byte) {
	if tags.Size() > maxHeader {
		o.Extras = append(o.Extras, "tags of more than 16 MiB")
		return
	}
	room := maxHeader
	for tag := range tags.children() {
		var values [][]byte
		for c := range tag.children() {
			if tag.id == idTag && c.id == idSimpleTag && !encodingTag.MatchString(c.child(idTagName).text()) {
				values = append(values, encode(c.id, c.bytes()))
			}
		}
		targets := tag.child(idTargets)
		switch {
		case values == nil:
		case targets.child(idTargetTrack).number() != 0:
			others := targets.encodedWithout(idTargetTrack, idChecksum)
			for track := range targets.children() {
				if track.id == idTargetTrack && room > 0 {
					own := encode(idTag, encode(idTargets, others, encodeNumber(idTargetTrack, track.number())), slices.Concat(values...))
					trackTags[track.number()], room = append(trackTags[track.number()], own...), room-len(own)
				}
			}
		case len(o.tags) < maxHeader:
			o.tags, o.TagCount = append(o.tags, encode(idTag, tag.bytes())...), o.TagCount+len(values)
		}
	}
}

func readTrack(e element) Track {
	t := Track{Default: true, Language: "eng"} // unless it says otherwise
	for c := range e.children() {
		switch {
		case c.id == idTrackUID:
			t.uid = c.number()
		case c.id == idDefault:
			t.Default = c.number() != 0
		case c.id == idForced:
			t.Forced = c.number() != 0
		case c.id == idName && !slices.Contains([]string{"Video", "Audio", "Subtitle"}, c.text()): // matroskamux's for a track without one
			t.Name = c.text()
		case c.id == idLanguage:
			t.Language = c.text()
		case c.id >= idFirstRole && c.id <= idLastRole, c.id == idLanguageBCP47:
			t.copied = append(t.copied, encode(c.id, c.bytes())...)
		}
	}
	return t
}

// readChapters lists nested chapters after their parent.
func readChapters(parent element, depth int) (chapters []Chapter) {
	const maxDepth = 8
	for e := range parent.children() {
		if e.id == idChapter && depth < maxDepth {
			at := func(id uint64) time.Duration { return time.Duration(min(e.child(id).number(), math.MaxInt64)) }
			chapters = append(chapters, Chapter{at(idChapterStart), at(idChapterEnd), e.child(idChapterDisplay).child(idCaption).text()})
			chapters = append(chapters, readChapters(e, depth+1)...)
		}
	}
	return chapters
}

const writingApp = "mgvision"

// WritingApp returns the value for matroskamux's property of that name. It is padded to make room for AmendMatroska.
func (o Outline) WritingApp() string {
	const perTrack = 256 // bytes for its flags, and for sizes that are written longer
	const maxUnknownTracks = 16
	room := len(o.matroskaExtras(slices.Collect(maps.Keys(o.Tracks)))) + len(o.Texts["title"]) + maxUnknownTracks*perTrack
	for _, t := range o.Tracks {
		room += len(t.Name) + len(t.Language) + len(t.copied) + perTrack
	}
	return writingApp + strings.Repeat(" ", room)
}

// matroskaExtras returns the chapters, and the tags of the file and of those tracks.
func (o Outline) matroskaExtras(sources []int) (extras []byte) {
	var edition []byte
	for i, c := range o.Chapters {
		var end []byte
		if c.End > 0 {
			end = encodeNumber(idChapterEnd, uint64(c.End))
		}
		edition = append(edition, encode(idChapter, encodeNumber(idChapterUID, uint64(i+1)), encodeNumber(idChapterStart, uint64(c.Start)), end,
			encode(idChapterDisplay, encode(idCaption, []byte(c.Title))))...)
	}
	if len(o.editions) > 0 {
		extras = encode(idChapters, o.editions)
	} else if edition != nil {
		extras = encode(idChapters, encode(idEdition, edition))
	}
	var tags []byte
	if o.Family == Matroska {
		tags = slices.Clone(o.tags)
		for _, source := range sources {
			tags = append(tags, o.Tracks[source].tags...)
		}
	} else {
		for _, name := range slices.Sorted(maps.Keys(o.Texts)) {
			if name != "title" {
				tags = append(tags, encode(idTag, encode(idTargets),
					encode(idSimpleTag, encode(idTagName, []byte(strings.ToUpper(name))), encode(idTagText, []byte(o.Texts[name]))))...)
			}
		}
	}
	if tags != nil {
		extras = append(extras, encode(idTags, tags)...)
	}
	return extras
}

// AmendMatroska rewrites the header of a file that matroskamux has finished with WritingApp.
// sources has the number that each of its tracks has in the outline.
func (o Outline) AmendMatroska(file *os.File, sources []int) error {
	segment := segmentOf(file)
	base := offsetInFile(segment.SectionReader)
	info, tracks := segment.child(idInfo), segment.child(idTracks)
	if info.Size() == 0 || tracks.start != info.end {
		return errors.New("matroskamux has written a header of an unknown shape")
	}
	if err := eraseTags(file, segment); err != nil {
		return err
	}
	header := encode(idInfo, info.encodedWithout(idWritingApp, idDate, idTitle), encode(idWritingApp, []byte(writingApp)), o.matroskaInfo())
	tracksAt := info.start + int64(len(header))
	var entries []byte
	for track := range tracks.children() {
		content := track.bytes()
		if n := int(track.child(idTrackNumber).number()); n >= 1 && n <= len(sources) {
			if t, known := o.Tracks[sources[n-1]]; known {
				t.Language = cmp.Or(t.Language, track.child(idLanguage).text())
				t.uid = cmp.Or(t.uid, track.child(idTrackUID).number())
				content = slices.Concat(track.encodedWithout(idTrackUID, idDefault, idForced, idName, idLanguage), t.encode())
			}
		}
		entries = append(entries, encode(track.id, content)...)
	}
	header = slices.Concat(header, encode(idTracks, entries), o.matroskaExtras(sources))
	spare := int(tracks.end-info.start) - len(header) - len(encode(idVoid))
	if spare < 0 {
		return errors.New("matroskamux has left no room in its header")
	}
	if _, err := file.WriteAt(append(header, encode(idVoid, make([]byte, spare))...), base+info.start); err != nil {
		return err
	}
	for seek := range segment.child(idSeekHead).children() {
		if position := seek.child(idSeekPosition); seek.child(idSeekID).number() == idTracks && position.Size() == 8 {
			_, err := file.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(tracksAt)), offsetInFile(position.SectionReader))
			return err
		}
	}
	return nil
}

// eraseTags removes the muxer's tags, in which it has put quotes and escapes around any text but a word.
func eraseTags(file *os.File, segment element) error {
	var failures []error
	erase := func(parent, e element) {
		void := binary.BigEndian.AppendUint64([]byte{idVoid}, 1<<56|uint64(e.end-e.start-9))
		_, err := file.WriteAt(void, offsetInFile(parent.SectionReader)+e.start)
		failures = append(failures, err)
	}
	head := segment.child(idSeekHead)
	for seek := range head.children() {
		if seek.child(idSeekID).number() == idTags {
			erase(head, seek)
		}
	}
	for e := range segment.children() {
		if e.id == idTags {
			erase(segment, e)
		}
	}
	return errors.Join(failures...)
}

func offsetInFile(r io.ReaderAt) (offset int64) {
	for {
		section, nested := r.(*io.SectionReader)
		if !nested {
			return offset
		}
		outer, at, _ := section.Outer()
		r, offset = outer, offset+at
	}
}

func (o Outline) matroskaInfo() (content []byte) {
	if title := o.Texts["title"]; title != "" {
		content = encode(idTitle, []byte(title))
	}
	if !o.Created.IsZero() {
		content = append(content, encodeNumber(idDate, uint64(o.Created.Sub(matroskaEpoch)))...)
	}
	return content
}

func (t Track) encode() []byte {
	content := slices.Concat(encodeNumber(idTrackUID, t.uid), encodeFlag(idDefault, t.Default), encodeFlag(idForced, t.Forced),
		encode(idLanguage, []byte(cmp.Or(t.Language, "und"))), t.copied)
	if t.Name != "" {
		content = append(content, encode(idName, []byte(t.Name))...)
	}
	return content
}
