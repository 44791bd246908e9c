package media

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-gst/go-gst/gst"
)

// Debian's and Ubuntu's packages of GStreamer plugins.
const (
	packageCore  = "libgstreamer1.0-0"
	packageBase  = "gstreamer1.0-plugins-base"
	packageGood  = "gstreamer1.0-plugins-good"
	packageBad   = "gstreamer1.0-plugins-bad"
	packageUgly  = "gstreamer1.0-plugins-ugly"
	packageLibav = "gstreamer1.0-libav"
)

// provides lists, for each package, the factories, media types and URI schemes
// that it serves.
var provides = map[string][]string{
	packageCore: {"capsfilter", "clocksync", "fakesink", "filesink", "identity", "queue", "tee"},
	packageBase: {
		"appsink", "appsrc", "audioconvert", "audiorate", "audioresample", "decodebin", "opusenc", "uridecodebin", "videoconvert", "videorate", "videoscale",
		"application/ogg", "audio/ogg", "video/ogg", "audio/x-opus", "audio/x-vorbis", "video/x-theora",
	},
	packageGood: {
		"aacparse", "ac3parse", "avidemux", "avimux", "capssetter", "deinterlace", "flacparse", "matroskademux", "matroskamux", "mp4mux", "mpegaudioparse",
		"qtdemux", "qtmux", "rtspsrc", "souphttpsrc", "videocrop", "videoflip", "vp9dec", "vp9enc", "webmmux",
		"audio/x-flac", "image/jpeg", "video/quicktime", "video/webm", "video/x-flv", "video/x-matroska", "video/x-msvideo",
		"video/x-vp8", "video/x-vp9", "http", "https", "rtsp", "udp",
	},
	packageBad: {
		"av1enc", "av1parse", "h264parse", "h265parse", "mpegtsmux", "pitch", "tsdemux", "vp9parse", "x265enc",
		"application/mxf", "application/x-yuv4mpeg", "video/mpegts", "video/x-av1", "rtmp", "srt",
	},
	packageUgly:  {"x264enc", "video/x-ms-asf"},
	packageLibav: {"avdec_aac", "avdec_h264", "avdec_h265", "avenc_aac", "avenc_ffv1", "avenc_prores_ks"},
}

// packageOf returns the package that provides name, or "".
func packageOf(name string) string {
	for pkg, names := range provides {
		if slices.Contains(names, name) {
			return pkg
		}
	}
	return ""
}

func missingElement(factory string) error {
	if pkg := packageOf(factory); pkg != "" {
		return fmt.Errorf("the GStreamer element %s is missing; install %s", factory, pkg)
	}
	return fmt.Errorf("the GStreamer element %s is missing; mgvision doctor lists what is installed", factory)
}

// missingPlugin is something that the decoder needed and did not find.
type missingPlugin struct {
	detail      string // a media type, a URI scheme or a factory
	description string
}

func (m missingPlugin) Error() string {
	pkg := packageOf(m.detail)
	switch {
	case pkg != "":
	case m.is("video/") || m.is("audio/") || m.is("image/"):
		pkg = packageLibav
	case m.is("text/") || m.is("application/"):
		return fmt.Sprintf("not a picture or a video, but %s", m.detail)
	default:
		return fmt.Sprintf("GStreamer has no %s; check the address", m.description)
	}
	return fmt.Sprintf("GStreamer has no %s; install %s", m.description, pkg)
}

func (m missingPlugin) is(prefix string) bool { return strings.HasPrefix(m.detail, prefix) }

func (p *pipeline) noteMissing(message *gst.Structure) {
	if message == nil || message.Name() != "missing-plugin" {
		return
	}
	var m missingPlugin
	detail, _ := message.GetValue("detail") // nil if absent
	switch detail := detail.(type) {
	case string:
		m.detail = detail
	case *gst.Caps:
		m.detail = mediaType(detail)
	}
	name, _ := message.GetValue("name")
	m.description, _ = name.(string)
	p.missing = append(p.missing, m)
}

// Feature is something that the tool can do, given GStreamer's plugins for it.
type Feature struct {
	Name     string
	Missing  []string // the factories that are not installed
	Packages []string // the Debian packages that hold them
}

// Features returns the formats that the tool reads and writes, and what each
// lacks on this machine.
func Features() []Feature {
	features := []Feature{
		feature("pictures", "appsrc", "appsink"),
		feature("any video", "uridecodebin", "capssetter", "videoconvert", "videoscale", "videoflip", "videocrop", "videorate"),
		feature("read .mp4, .mov, .mkv, .webm, .avi", "qtdemux", "matroskademux", "avidemux"),
		feature("read .ts", "tsdemux"),
		feature("read H.264, H.265, VP9, AAC", "h264parse", "avdec_h264", "avdec_h265", "vp9dec", "avdec_aac"),
		feature("read http and rtsp", "souphttpsrc", "rtspsrc"),
	}
	for _, c := range containers {
		if c.muxer != "" {
			features = append(features, feature("write "+c.extensions[0], c.factories()...))
		}
	}
	return append(features, feature("write H.265, AV1, ProRes, FFV1", "x265enc", "h265parse", "av1enc", "av1parse", "avenc_prores_ks", "avenc_ffv1"))
}

func feature(name string, factories ...string) Feature {
	f := Feature{Name: name}
	for _, factory := range factories {
		if gst.Find(factory) == nil {
			f.Missing = append(f.Missing, factory)
			f.Packages = append(f.Packages, packageOf(factory))
		}
	}
	slices.Sort(f.Packages)
	f.Packages = slices.Compact(f.Packages)
	return f
}
