#include <gst/gst.h>

// Reports whether a hardware decoder or encoder is, or holds, that object.
gboolean mg_is_hardware(GstObject *object);
// Reports whether there is one anywhere in a bin.
gboolean mg_has_hardware(GstBin *bin);
// Keeps a uridecodebin from NVIDIA's decoders other than that card's; -1 keeps it from all.
void mg_decode_on_card(GstElement *decoder, int card);
// Gives the decoders of all cards the rank of the first card's.
void mg_rank_cards_alike(void);
