#include <gst/app/app.h>
#include <gst/video/video.h>

// What the streaming threads of a live pipeline count.
typedef struct {
  guint64 arrived, dropped, processed;
  GstClockTime latest; // the timestamp of the last frame that arrived
} MgFrameCounts;

// Sets up a uridecodebin to feed its video to the element first, and takes over settings, which are
// properties for its source. The counts of the frames between queue and sink lives as long as queue.
MgFrameCounts *mg_live_attach(GstElement *decoder, GstStructure *settings, GstElement *first,
                              GstElement *queue, GstElement *sink);
MgFrameCounts mg_live_read(MgFrameCounts *counts);

// Returns the last frame of a sink as a JPEG, or NULL.
GstSample *mg_live_snapshot(GstElement *sink);
