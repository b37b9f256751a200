#include "server/cli/map/svg.h"

#include <stdarg.h>
#include <string.h>

#include "base/utf8.h"

enum { REPLACEMENT = 0xFFFD };

// Takes one character, or one byte that starts none, from the front of a text that is not empty.
static uint32_t take(const char **text) {
    uint32_t character = 0;
    size_t length = utf8_next(*text, strnlen(*text, 4), &character);
    *text += length ? length : 1;
    bool allowed = length && character >= ' ' && character != 0xFFFE && character != 0xFFFF;
    return allowed ? character : REPLACEMENT;
}

void svg_text(FILE *out, const char *text, size_t most) {
    for (size_t count = 0; *text && count < most; count++) {
        const char *start = text;
        uint32_t character = take(&text);
        if (character == REPLACEMENT || (character < 0x80 && strchr("<>&\"'", (int)character)))
            fprintf(out, "&#%u;", character);
        else
            fwrite(start, 1, text - start, out);
    }
    if (*text)
        fputs("…", out);
}

size_t svg_text_length(const char *text, size_t most) {
    size_t count = 0;
    for (; *text && count <= most; count++)
        take(&text);
    return count;
}

void svg_label(FILE *out, const char *class, double x, double y, const char *format, ...) {
    fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    fputs("</text>\n", out);
}

void svg_group(FILE *out, size_t panel_number, const char *name) {
    fprintf(out, "<g id=\"panel-%zu-%s\" class=\"%s\">\n", panel_number, name, name);
}

void svg_end_group(FILE *out) {
    fputs("</g>\n", out);
}
