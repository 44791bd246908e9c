#include "libtiff.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static __thread char message[256];
static __thread int cause;

static void note_error(const char *module, const char *format, va_list arguments) {
  (void)module;
  if (message[0])
    return;
  cause = errno;
  vsnprintf(message, sizeof message, format, arguments);
}

// Handlers for one file came only with libtiff 4.5.
static void set_handlers(void) {
  TIFFSetErrorHandler(note_error);
  TIFFSetWarningHandler(NULL);
}

void mg_tiff_forget_error(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_handlers);
  message[0] = 0;
  cause = errno = 0;
}

const char *mg_tiff_error(void) { return message; }
int mg_tiff_errno(void) { return cause; }

uint16_t mg_tiff_short(TIFF *file, uint32_t tag, uint16_t absent) {
  TIFFGetFieldDefaulted(file, tag, &absent);
  return absent;
}

uint32_t mg_tiff_long(TIFF *file, uint32_t tag) {
  uint32_t value = 0;
  TIFFGetFieldDefaulted(file, tag, &value);
  return value;
}

float mg_tiff_float(TIFF *file, uint32_t tag) {
  float value = 0;
  TIFFGetField(file, tag, &value);
  return value;
}

int mg_tiff_set_number(TIFF *file, uint32_t tag, uint32_t value) { return TIFFSetField(file, tag, value); }
int mg_tiff_set_float(TIFF *file, uint32_t tag, double value) { return TIFFSetField(file, tag, value); }

uint16_t mg_tiff_extra_samples(TIFF *file, uint16_t **kinds) {
  uint16_t count = 0;
  TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &count, kinds);
  return count;
}

int mg_tiff_set_extra_samples(TIFF *file, uint16_t count, uint16_t *kinds) {
  return TIFFSetField(file, TIFFTAG_EXTRASAMPLES, count, kinds);
}

int mg_tiff_colormap(TIFF *file, uint16_t *channels[3]) {
  return TIFFGetField(file, TIFFTAG_COLORMAP, &channels[0], &channels[1], &channels[2]);
}

int mg_tiff_set_colormap(TIFF *file, uint16_t *red, uint16_t *green, uint16_t *blue) {
  return TIFFSetField(file, TIFFTAG_COLORMAP, red, green, blue);
}

uint32_t mg_tiff_array(TIFF *file, const TIFFField *field, void **values) {
  uint32_t tag = TIFFFieldTag(field), count = 0;
  uint16_t short_count = 0;
  if (!TIFFFieldPassCount(field))
    return TIFFFieldDataType(field) == TIFF_ASCII && TIFFGetField(file, tag, values) ? strlen(*values) + 1
                                                                                     : 0;
  if (TIFFFieldReadCount(field) == TIFF_VARIABLE2)
    return TIFFGetField(file, tag, &count, values) ? count : 0;
  return TIFFGetField(file, tag, &short_count, values) ? short_count : 0;
}

int mg_tiff_set_array(TIFF *file, uint32_t tag, TIFFDataType type, uint32_t count, void *values) {
  if (!TIFFFindField(file, tag, TIFF_ANY)) {
    TIFFFieldInfo info = {tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1, 1, "private"};
    TIFFMergeFieldInfo(file, &info, 1);
  }
  const TIFFField *field = TIFFFindField(file, tag, TIFF_ANY);
  if (!field)
    return 0;
  return TIFFFieldPassCount(field) ? TIFFSetField(file, tag, count, values) : TIFFSetField(file, tag, values);
}
