package movie

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"time"

	"github.com/abema/go-mp4"
)

// UntrimmedLength returns where an MP4 states its length, and the bytes that would state that of its longest
// track before any edit; or no bytes if that is no more. qtdemux 1.22 ends the sound at the stated length,
// counted from before the cut.
func UntrimmedLength(path string) (offset uint64, bytes []byte) {
	file, err := os.Open(path)
	if err != nil {
		return 0, nil
	}
	defer file.Close()
	moov, _ := moovOf(file)
	var header mp4.Mvhd
	mvhd := moov.child("mvhd")
	if !mvhd.read(&header) || header.GetDuration() == 0 {
		return 0, nil
	}
	var longest float64
	for _, trak := range moov.children("trak") {
		var media mp4.Mdhd
		if trak.child("mdia", "mdhd").read(&media) && media.Timescale > 0 && media.GetDuration() != math.MaxUint32 {
			longest = max(longest, math.Ceil(float64(media.GetDuration())/float64(media.Timescale)*float64(header.Timescale)))
		}
	}
	switch start := mvhd.Offset + mvhd.HeaderSize; {
	case longest <= float64(header.GetDuration()):
		return 0, nil
	case header.Version == 0:
		return start + 16, binary.BigEndian.AppendUint32(nil, uint32(min(longest, math.MaxUint32-1)))
	default:
		return start + 24, binary.BigEndian.AppendUint64(nil, uint64(min(longest, 1<<62)))
	}
}

// lengthen has the first track play for that long. The muxer ends it by the times of decoding, which
// cuts off the last frames where their rate varies.
func lengthen(moov box, length time.Duration) error {
	var header mp4.Mvhd
	var head mp4.Tkhd
	var edits mp4.Elst
	trak := moov.child("trak")
	list := trak.child("edts", "elst")
	if !moov.child("mvhd").read(&header) || !list.read(&edits) || len(edits.Entries) == 0 {
		return nil
	}
	return errors.Join(
		list.edit(&edits, func() {
			last := &edits.Entries[len(edits.Entries)-1]
			raise(&last.SegmentDurationV0, &last.SegmentDurationV1, uint64(length.Seconds()*float64(header.Timescale)))
		}),
		trak.child("tkhd").edit(&head, func() { raise(&head.DurationV0, &head.DurationV1, editedLength(trak)) }),
		moov.child("mvhd").edit(&header, func() { raise(&header.DurationV0, &header.DurationV1, editedLength(trak)) }))
}

// editedLength returns when a track ends, in the movie's units, or 0 if it has no edits.
func editedLength(trak box) (total uint64) {
	var edits mp4.Elst
	if trak.child("edts", "elst").read(&edits) {
		for i := range edits.Entries {
			total += edits.GetSegmentDuration(i)
		}
	}
	return total
}

// raise lengthens a duration in either version of a box.
func raise(short *uint32, long *uint64, to uint64) {
	*short, *long = max(*short, uint32(to)), max(*long, to)
}
