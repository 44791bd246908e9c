package media

import (
	"slices"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/movie"
	"github.com/mgvision/mgvision/internal/files/pipe"
)

// outlineOf returns what a local file says of itself, at the speed of the output.
func outlineOf(input string, retiming *Retiming) movie.Outline {
	path, local := LocalPath(input)
	if !local || pipe.Is(path) {
		return movie.Outline{}
	}
	if retiming.changesSpeed() {
		return movie.Read(path).AtSpeed(retiming.Speed)
	}
	return movie.Read(path)
}

// textsOf returns the title of the whole file, and the like.
func textsOf(pad *gst.Pad) map[string]string {
	texts := map[string]string{}
	for tags := range tagsOf(pad) {
		for _, name := range []gst.Tag{
			gst.TagTitle, gst.TagArtist, gst.TagAlbum, gst.TagComment, gst.TagDescription, gst.TagCopyright, gst.TagGenre, gst.TagComposer, gst.TagKeywords,
		} {
			if text, ok := tags.GetString(name); ok && tags.GetScope() == gst.TagScopeGlobal {
				texts[string(name)] = text
			}
		}
	}
	return texts
}

// leaveChaptersToOutline keeps the muxer from writing them too.
func leaveChaptersToOutline(pad *gst.Pad) {
	pad.AddProbe(gst.PadProbeTypeEventDownstream, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		if info.GetEvent().Type() == gst.EventTypeTOC {
			return gst.PadProbeDrop
		}
		return gst.PadProbeOK
	})
}

// groupAlternatives marks the sound tracks, and the subtitles, as those of which a player plays one.
func (e *encoder) groupAlternatives(s *stream) {
	if track, known := e.outline.Tracks[s.number()]; known {
		if track.Group = movie.Sounds; s.kind() != "audio" {
			track.Group = movie.Subtitles
		}
		e.outline.Tracks[s.number()] = track
	}
}

// sayLostTags names those that do not pass from the input's family of containers to another.
func (e *encoder) sayLostTags() {
	o, family := e.outline, e.container.family
	if family == o.Family && family != movie.Other {
		return
	}
	keeper := ".mkv"
	if o.Family == movie.MP4 {
		keeper = ".mp4"
	}
	if o.TagCount > len(o.Texts) || family == movie.Other && len(o.Texts) > 0 {
		e.say("%s: the file's tags may not all be kept; %s keeps them", e.output, keeper)
	}
	for _, source := range e.sources {
		t := o.Tracks[source]
		if family != movie.Matroska && (t.Name != "" || t.Forced) {
			e.say("%s: the tracks' names and forced flags are not kept; .mkv keeps them", e.output)
		}
		if t.HasTags {
			e.say("%s: the tracks' tags may not all be kept; %s keeps them", e.output, keeper)
		}
	}
}

// warnOfUnreadOutline speaks of an MP4 or a Matroska file that outlineOf could not read ahead.
func (e *encoder) warnOfUnreadOutline() {
	elements, _ := e.bin.GetElementsRecursive() // without them there is nothing to say
	if e.muxer != nil && e.outline.Family == movie.Other && slices.ContainsFunc(elements, func(element *gst.Element) bool {
		return slices.Contains([]string{"GstQTDemux", "GstMatroskaDemux"}, element.TypeFromInstance().Name())
	}) {
		e.say("%s: chapters, tags and the tracks' flags may not all be kept from a pipe or a network; give it as a file", e.input)
	}
}

// amend gives the finished file the input's outline, and says what it cannot hold.
func (e *encoder) amend() error {
	o, family := e.outline, e.container.family
	for _, extra := range o.Extras {
		e.say("%s: %s are not kept", e.output, extra)
	}
	if family == movie.Other && len(o.Chapters) > 0 || family == movie.MP4 && len(o.Chapters) > movie.MaxMP4Chapters {
		e.say("%s: this format cannot hold the %d chapters; .mkv can", e.output, len(o.Chapters))
	}
	if family == movie.Other && e.muxer != nil && !o.Created.IsZero() {
		e.say("%s: this format cannot hold the date of the recording; .mp4 and .mkv can", e.output)
	}
	if e.muxer != nil {
		e.sayLostTags()
	}
	switch family {
	case movie.MP4:
		return atomicfile.Explain(e.output, o.AmendMP4(e.out.file.File, e.sources, e.shown.end-e.shown.start))
	case movie.Matroska:
		return atomicfile.Explain(e.output, o.AmendMatroska(e.out.file.File, e.sources))
	}
	return nil
}
