package movie

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/abema/go-mp4"
)

var mp4Epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	trackEnabled = 1 // the flag that players take for a default
	chapterUnit  = 100 * time.Nanosecond

	// MaxMP4Chapters is what the box that Nero defined can hold.
	MaxMP4Chapters = 255
)

// box is a box of a file. One that was not found has no size.
type box struct {
	file *os.File
	*mp4.BoxInfo
}

// children stops at the first that is damaged.
func (b box) children(kind string) (found []box) {
	for at := b.Offset + b.HeaderSize; at < b.Offset+b.Size; {
		if _, err := b.file.Seek(int64(at), io.SeekStart); err != nil {
			break
		}
		info, err := mp4.ReadBoxInfo(b.file)
		if err != nil || info.Size < info.HeaderSize || info.Size > b.Offset+b.Size-at {
			break
		}
		if at += info.Size; kind == "" || string(info.Type[:]) == kind {
			found = append(found, box{b.file, info})
		}
	}
	return found
}

func (b box) child(path ...string) box {
	for _, kind := range path {
		b = append(b.children(kind), box{b.file, new(mp4.BoxInfo)})[0]
	}
	return b
}

// whole returns the box with its header.
func (b box) whole() []byte {
	if b.Size > maxHeader {
		return nil
	}
	data := make([]byte, b.Size)
	n, _ := b.file.ReadAt(data, int64(b.Offset)) // what is cut short stays so
	return data[:n]
}

func (b box) content() []byte {
	data := b.whole()
	return data[min(int(b.HeaderSize), len(data)):]
}

func (b box) read(into mp4.IBox) bool {
	content := b.content()
	_, err := mp4.Unmarshal(bytes.NewReader(content), uint64(len(content)), into, mp4.Context{})
	return err == nil
}

// edit stores what change makes of a box, which must keep its size.
func (b box) edit(payload mp4.IBox, change func()) error {
	if !b.read(payload) {
		return errors.New("the muxer has written a header of an unknown shape")
	}
	change()
	_, err := mp4.Marshal(io.NewOffsetWriter(b.file, int64(b.Offset+b.HeaderSize)), payload, mp4.Context{})
	return err
}

func encodeBox(kind string, content []byte) []byte {
	return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(8+len(content))), []byte(kind), content)
}

// moovOf returns the file's header, and the boxes after it.
func moovOf(file *os.File) (moov box, rest []box) {
	size, _ := file.Seek(0, io.SeekEnd) // a failure leaves nothing to read
	top := box{file, &mp4.BoxInfo{Size: uint64(size)}}
	moov = top.child("moov")
	return moov, slices.DeleteFunc(top.children(""), func(b box) bool { return b.Offset <= moov.Offset })
}

func (o *Outline) readMP4(file *os.File) {
	o.Family = MP4
	moov, _ := moovOf(file)
	var header mp4.Mvhd
	if moov.child("mvhd").read(&header) && header.GetCreationTime() > 0 {
		o.Created = time.Unix(mp4Epoch.Unix()+int64(header.GetCreationTime()), 0)
	}
	var userData []byte
	for _, b := range moov.child("udta").children("") {
		if b.Type.String() == "chpl" {
			o.Chapters = decodeChapters(b.content())
		} else if len(userData) < maxHeader {
			userData = append(userData, b.whole()...)
		}
	}
	o.tags, o.keyedTags, o.TagCount = userData, moov.child("meta").whole(), countTags(moov)

	var chapterTracks []byte
	for _, trak := range moov.children("trak") {
		chapterTracks = append(chapterTracks, trak.child("tref", "chap").content()...)
	}
	for _, trak := range moov.children("trak") {
		var head mp4.Tkhd
		var media mp4.Mdhd
		if !trak.child("tkhd").read(&head) || !trak.child("mdia", "mdhd").read(&media) {
			continue
		}
		t := Track{Default: head.CheckFlag(trackEnabled), Language: languageOf(media.Language), HasTags: countTags(trak) > 0}
		if t.Name = strings.Trim(string(trak.child("udta", "name").content()), "\x00"); t.HasTags || t.Name != "" {
			t.tags = slices.Concat(trak.child("udta").whole(), trak.child("meta").whole())
		}
		for id := range slices.Chunk(chapterTracks, 4) {
			t.HoldsChapters = t.HoldsChapters || number(id) == uint64(head.TrackID)
		}
		o.Tracks[int(head.TrackID)] = t
		handler := string(append(trak.child("mdia", "hdlr").content(), make([]byte, 12)...)[8:12])
		switch {
		case t.HoldsChapters && o.Chapters == nil:
			o.Extras = append(o.Extras, "chapters in QuickTime's form")
		case handler == "tmcd" || handler == "meta":
			o.Extras = append(o.Extras, "tracks of timecode or sensor data")
		}
	}
}

// notTags are the boxes among tags that are padding, that are read on their own, or that name the old encoder.
var notTags = []string{"free", "skip", "meta", "name", "chpl", "\xa9too", "\xa9swr", "\xa9enc"}

// countTags counts those of a moov or a trak.
func countTags(parent box) (count int) {
	tags := parent.child("udta").children("")
	for _, meta := range []box{parent.child("meta"), parent.child("udta", "meta")} {
		if bytes.HasPrefix(meta.content(), []byte{0, 0, 0, 0}) { // a version, which QuickTime leaves out
			meta.HeaderSize += 4
		}
		tags = append(tags, meta.child("ilst").children("")...)
	}
	for _, b := range tags {
		if !slices.Contains(notTags, string(b.Type[:])) {
			count++
		}
	}
	return count
}

// languageOf returns "" for one of QuickTime's old numbers, but for English.
func languageOf(letters [3]byte) string {
	switch {
	case letters == [3]byte{}:
		return "eng"
	case letters[0] == 0 || letters[0] > 26:
		return ""
	}
	return string([]byte{letters[0] + 'a' - 1, letters[1] + 'a' - 1, letters[2] + 'a' - 1})
}

func decodeChapters(content []byte) (chapters []Chapter) {
	if len(content) < 9 {
		return nil
	}
	rest := content[5+4*min(content[0], 1):] // past the version and the count
	for len(rest) >= 9 && len(rest) >= 9+int(rest[8]) {
		start := time.Duration(number(rest[:8])) * chapterUnit
		if last := len(chapters) - 1; last >= 0 {
			chapters[last].End = start
		}
		chapters, rest = append(chapters, Chapter{Start: start, Title: string(rest[9:][:rest[8]])}), rest[9+int(rest[8]):]
	}
	return chapters
}

func encodeChapters(chapters []Chapter) []byte {
	if chapters = chapters[:min(len(chapters), MaxMP4Chapters)]; len(chapters) == 0 {
		return nil
	}
	content := []byte{1, 0, 0, 0, 0, 0, 0, 0, byte(len(chapters))}
	for _, c := range chapters {
		title := strings.ToValidUTF8(c.Title[:min(len(c.Title), 0xff)], "")
		content = append(append(binary.BigEndian.AppendUint64(content, uint64(c.Start/chapterUnit)), byte(len(title))), title...)
	}
	return encodeBox("chpl", content)
}

// AmendMP4 rewrites the header of a file that mp4mux or qtmux has finished.
// sources has the number that each of its tracks has in the outline. The first is the video, of that length.
func (o Outline) AmendMP4(file *os.File, sources []int, length time.Duration) error {
	moov, rest := moovOf(file)
	var trailer []byte // such as XMP, which moves with the header's end
	for _, b := range rest {
		if b.Type == mp4.BoxTypeMdat() {
			return errors.New("the muxer has not ended the file with its header")
		}
		trailer = append(trailer, b.whole()...)
	}
	var header mp4.Mvhd
	err := cmp.Or(lengthen(moov, length), moov.child("mvhd").edit(&header, func() { o.date(&header.CreationTimeV0, &header.CreationTimeV1) }))
	for i, trak := range moov.children("trak") {
		if i < len(sources) {
			err = errors.Join(err, o.amendTrack(trak, sources[i]))
		}
	}
	if err != nil {
		return err
	}
	end, err := o.withTags(moov, sources)
	if err != nil {
		return err
	}
	end = append(end, trailer...)
	_, err = file.WriteAt(end, int64(moov.Offset))
	return cmp.Or(err, file.Truncate(int64(moov.Offset)+int64(len(end))))
}

// withTags returns the muxer's moov with the chapters and, if the outline is an MP4's, with its tags in place of the muxer's.
func (o Outline) withTags(moov box, sources []int) ([]byte, error) {
	old := make([]byte, moov.Size) // which a long video takes past maxHeader
	if _, err := moov.file.ReadAt(old, int64(moov.Offset)); err != nil {
		return nil, err
	}
	without := func(parent box, kinds ...string) (content []byte) {
		for _, b := range parent.children("") {
			if !slices.Contains(kinds, b.Type.String()) {
				content = append(content, old[b.Offset-moov.Offset:][:b.Size]...)
			}
		}
		return content
	}
	content := without(moov, "trak", "udta")
	for i, trak := range moov.children("trak") {
		track := without(trak)
		if o.Family == MP4 && i < len(sources) {
			track = append(without(trak, "udta"), o.Tracks[sources[i]].tags...)
		}
		content = append(content, encodeBox("trak", track)...)
	}
	userData := moov.child("udta").content()
	if o.Family == MP4 {
		userData, content = o.tags, append(content, o.keyedTags...)
	}
	return encodeBox("moov", append(content, encodeBox("udta", slices.Concat(userData, encodeChapters(o.Chapters)))...)), nil
}

func (o Outline) date(short *uint32, long *uint64) {
	if o.Created.After(mp4Epoch) {
		*long = uint64(o.Created.Unix() - mp4Epoch.Unix())
		*short = uint32(*long)
	}
}

func (o Outline) amendTrack(trak box, source int) error {
	t, known := o.Tracks[source]
	if !known {
		return nil
	}
	var head mp4.Tkhd
	var media mp4.Mdhd
	return errors.Join(
		trak.child("tkhd").edit(&head, func() {
			if o.date(&head.CreationTimeV0, &head.CreationTimeV1); !t.Default {
				head.RemoveFlag(trackEnabled)
			}
			if t.Group > 0 {
				head.AlternateGroup = int16(t.Group)
			}
		}),
		trak.child("mdia", "mdhd").edit(&media, func() {
			if o.date(&media.CreationTimeV0, &media.CreationTimeV1); len(t.Language) == len(media.Language) {
				for i := range media.Language {
					media.Language[i] = t.Language[i] & 0x1f
				}
			}
		}))
}
