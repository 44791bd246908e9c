#include <gst/app/app.h>
#include <gst/video/video.h>

// What the streaming threads of a live pipeline count.
typedef struct {
  guint64 arrived, dropped, processed;
  GstClockTime latest; // the timestamp of the last frame that arrived
} MgFrameCounts;

// Gives the source of a uridecodebin those of the settings that are its properties, and takes them over.
// The fields mg-sound, and mg-pin with a certificate's SHA-256, are for RTSP.
void mg_live_set_up_source(GstElement *decoder, GstStructure *settings);
// Sets up the decoders and the demuxers that a pipeline will get. With from_server, JPEGs are timed as they
// come.
void mg_live_set_up_decoders(GstElement *pipeline, gboolean from_server);
// Has a decodebin feed its video to the element first.
void mg_live_link(GstElement *decoder, GstElement *first);

// Counts the frames between queue and sink. The result lives as long as queue.
MgFrameCounts *mg_live_count(GstElement *queue, GstElement *sink);
MgFrameCounts mg_live_read(MgFrameCounts *counts);
