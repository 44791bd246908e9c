// In the queued mode, an event between two frames waits, and goes out just before the later one.
#include "bridge.h"

typedef struct {
  GstEvent *event;
  GstClockTime next; // the timestamp of the input that followed it; none until that has come
} Waiting;

static gboolean marks_a_place(GstEvent *event) {
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_TAG:
  case GST_EVENT_SINK_MESSAGE:
  case GST_EVENT_CUSTOM_DOWNSTREAM: // such as a request for a key frame
  case GST_EVENT_CUSTOM_DOWNSTREAM_STICKY:
  case GST_EVENT_CUSTOM_BOTH:
    return TRUE;
  default:
    return FALSE;
  }
}

// Reports whether the event must wait, and then takes it.
gboolean mg_hold_event(MgFilter *filter, GstEvent *event) {
  if (!filter->holding || !marks_a_place(event))
    return FALSE;
  g_queue_push_tail(&filter->waiting, g_memdup2(&(Waiting){event, GST_CLOCK_TIME_NONE}, sizeof(Waiting)));
  return TRUE;
}

// Follows each input.
void mg_date_events(MgFilter *filter) {
  filter->holding = filter->delay > 0;
  for (GList *link = filter->waiting.head; link; link = link->next) {
    Waiting *waiting = link->data;
    waiting->next = MIN(waiting->next, filter->last_timestamp);
  }
}

// Pushes the events that came before the input with that timestamp; with none, all.
void mg_push_events(MgFilter *filter, GstClockTime timestamp) {
  while (filter->waiting.head && ((Waiting *)filter->waiting.head->data)->next <= timestamp) {
    g_autofree Waiting *first = g_queue_pop_head(&filter->waiting);
    gst_pad_push_event(filter->parent.srcpad, first->event);
  }
}

// Follows a flush or a stop. What is sticky stays true, as it would have without the wait.
void mg_drop_events(MgFilter *filter) {
  filter->holding = FALSE;
  while (filter->waiting.head) {
    g_autofree Waiting *first = g_queue_pop_head(&filter->waiting);
    if (GST_EVENT_IS_STICKY(first->event))
      gst_pad_store_sticky_event(filter->parent.srcpad, first->event);
    gst_event_unref(first->event);
  }
}
