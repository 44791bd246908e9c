// What cgo cannot call of libtiff: its variadic functions and its handlers.
#pragma once
#include <tiffio.h>

// The first error on this thread since the last mg_tiff_forget_error, and the errno beside it.
void mg_tiff_forget_error(void);
const char *mg_tiff_error(void);
int mg_tiff_errno(void);

// These give the tag's default, or `absent`, if the page lacks it.
uint16_t mg_tiff_short(TIFF *file, uint32_t tag, uint16_t absent);
uint32_t mg_tiff_long(TIFF *file, uint32_t tag);
float mg_tiff_float(TIFF *file, uint32_t tag);
int mg_tiff_set_number(TIFF *file, uint32_t tag, uint32_t value);
int mg_tiff_set_float(TIFF *file, uint32_t tag, double value);

uint16_t mg_tiff_extra_samples(TIFF *file, uint16_t **kinds);
int mg_tiff_set_extra_samples(TIFF *file, uint16_t count, uint16_t *kinds);
int mg_tiff_colormap(TIFF *file, uint16_t *channels[3]);
int mg_tiff_set_colormap(TIFF *file, uint16_t *red, uint16_t *green, uint16_t *blue);

// A tag that is text or a counted array. The getter returns the count, which is 0 for any other tag.
uint32_t mg_tiff_array(TIFF *file, const TIFFField *field, void **values);
int mg_tiff_set_array(TIFF *file, uint32_t tag, TIFFDataType type, uint32_t count, void *values);
