// The pieces of SVG that every part of the map writes.
#pragma once

#include <stddef.h>
#include <stdio.h>

// Writes up to `most` characters of a user's text, and an ellipsis for any more. Markup is escaped,
// and whatever XML does not allow becomes U+FFFD.
void svg_text(FILE *out, const char *text, size_t most);

// How many characters that would write.
size_t svg_text_length(const char *text, size_t most);

// A line of the map's own words, which hold no markup, in the style of this class.
void svg_label(FILE *out, const char *class, double x, double y, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

// Opens the group "panel-NUMBER-NAME", of the class NAME.
void svg_group(FILE *out, size_t panel_number, const char *name);
void svg_end_group(FILE *out);
