// Hardware codecs. NVIDIA's are named nvh264dec for the first card, and nvh264device1dec for the next.
#include "hardware.h"
#include <stdlib.h>
#include <string.h>

gboolean mg_is_hardware(GstObject *object) {
  for (; object; object = GST_OBJECT_PARENT(object)) {
    const char *class = GST_IS_ELEMENT(object)
                            ? gst_element_get_metadata(GST_ELEMENT(object), GST_ELEMENT_METADATA_KLASS)
                            : NULL;
    if (class && strstr(class, "Codec") && strstr(class, "Hardware"))
      return TRUE;
  }
  return FALSE;
}

static int unless_hardware(gconstpointer item, G_GNUC_UNUSED gconstpointer data) {
  return !mg_is_hardware(g_value_get_object(item));
}

gboolean mg_has_hardware(GstBin *bin) {
  g_auto(GValue) found = G_VALUE_INIT;
  GstIterator *elements = gst_bin_iterate_recurse(bin);
  gboolean has = gst_iterator_find_custom(elements, unless_hardware, &found, NULL);
  gst_iterator_free(elements);
  return has;
}

// Returns -1 for any other element.
static int card_of(const char *name) {
  if (!g_str_has_prefix(name, "nv") || !g_str_has_suffix(name, "dec") || strstr(name, "v4l2"))
    return -1;
  const char *device = strstr(name, "device");
  return device ? atoi(device + strlen("device")) : 0;
}

static int select_decoder(G_GNUC_UNUSED GstElement *decoder, G_GNUC_UNUSED GstPad *pad,
                          G_GNUC_UNUSED GstCaps *caps, GstElementFactory *factory, gpointer wanted) {
  enum { TRY, EXPOSE, SKIP }; // GstAutoplugSelectResult, which no header has
  int card = card_of(GST_OBJECT_NAME(factory));
  return card < 0 || card == GPOINTER_TO_INT(wanted) ? TRY : SKIP;
}

void mg_decode_on_card(GstElement *decoder, int card) {
  g_signal_connect(decoder, "autoplug-select", G_CALLBACK(select_decoder), GINT_TO_POINTER(card));
}

void mg_rank_cards_alike(void) {
  GList *factories =
      gst_element_factory_list_get_elements(GST_ELEMENT_FACTORY_TYPE_DECODER, GST_RANK_MARGINAL);
  for (GList *item = factories; item; item = item->next) {
    const char *name = GST_OBJECT_NAME(item->data);
    if (card_of(name) <= 0)
      continue;
    g_autofree char *first_name = g_strdup_printf("%.*sdec", (int)(strstr(name, "device") - name), name);
    g_autoptr(GstElementFactory) first = gst_element_factory_find(first_name);
    if (first)
      gst_plugin_feature_set_rank(item->data, gst_plugin_feature_get_rank(GST_PLUGIN_FEATURE(first)));
  }
  gst_plugin_feature_list_free(factories);
}
