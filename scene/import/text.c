#include "scene/import/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/failure.h"
#include "base/utf8.h"

enum { END_OF_DOS_FILE = 0x1A, LONG_WORD = 8, LONGEST_WORD = 32 };

static bool starts_with(byte_span text, const char *prefix, size_t length) {
    return text.size >= length && memcmp(text.bytes, prefix, length) == 0;
}

static const char *encoding_by_mark(byte_span raw) {
    if (starts_with(raw, "\xFF\xFE\0\0", 4) || starts_with(raw, "\0\0\xFE\xFF", 4))
        return "UTF-32";
    return starts_with(raw, "\xFF\xFE", 2) || starts_with(raw, "\xFE\xFF", 2) ? "UTF-16" : NULL;
}

static const char *convert(byte_span raw, const char *encoding, byte_span *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return "this system cannot convert its encoding; save it as UTF-8";
    size_t capacity = 2 * raw.size + 1, left = capacity;
    char *bytes = malloc(capacity), *to = bytes, *from = (char *)raw.bytes;
    const char *cause = bytes ? NULL : OUT_OF_MEMORY;
    if (bytes && iconv(converter, &from, &raw.size, &to, &left) == (size_t)-1)
        cause = "it is not in the encoding that its byte-order mark names; save it as UTF-8";
    iconv_close(converter);
    *text = (byte_span){(unsigned char *)bytes, capacity - left, bytes};
    if (cause)
        byte_span_free(text);
    return cause;
}

const char *text_decode(byte_span raw, byte_span *text) {
    const char *encoding = encoding_by_mark(raw);
    while (starts_with(raw, "\xEF\xBB\xBF", 3)) {
        raw.bytes += 3;
        raw.size -= 3;
    }
    *text = (byte_span){raw.bytes, raw.size, NULL};
    const char *cause = encoding ? convert(raw, encoding, text) : NULL;
    while (text->size > 0 &&
           (!text->bytes[text->size - 1] || text->bytes[text->size - 1] == END_OF_DOS_FILE))
        text->size--;
    return cause;
}

// What one U+FFFD stands for: as much as could have started a character, or else one byte.
static size_t stray_length(const char *text, size_t size) {
    uint32_t character;
    for (size_t length = size < 3 ? size : 3; length > 1; length--) {
        char completed[4] = {'\x80', '\x80', '\x80', '\x80'};
        if (utf8_next(memcpy(completed, text, length), sizeof completed, &character))
            return length;
    }
    return 1;
}

byte_span text_replace_strays(const void *bytes, size_t size) {
    byte_buffer out = {0};
    for (const char *at = bytes, *end = at + size; at < end;) {
        size_t valid = utf8_valid_length(at, end - at);
        buffer_append(&out, at, valid);
        at += valid;
        if (at < end) {
            buffer_append(&out, "\xEF\xBF\xBD", 3);
            at += stray_length(at, end - at);
        }
    }
    buffer_append(&out, "", 1);
    if (out.failed)
        buffer_free(&out);
    return (byte_span){out.bytes, out.bytes ? out.size - 1 : 0, out.bytes};
}

void text_sanitize(char *text, char replacement) {
    while (*(text += utf8_printable_length(text)))
        *text++ = replacement;
}

char *text_truncate(const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    return strndup(text, length);
}

bool text_is_among(const char *word, const char *const *names) {
    while (*names && strcmp(word, *names) != 0)
        names++;
    return *names;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Letters added, dropped, changed or swapped.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *text_typo_for(const char *word, const char *const *names) {
    const char *nearest = NULL;
    size_t best = SIZE_MAX, length = strlen(word);
    for (; *names; names++) {
        size_t right = strlen(*names), allowed = right < LONG_WORD ? 1 : 2;
        if (!same_letter(*word, **names) || length > right + allowed || right > length + allowed)
            continue;
        size_t distance = edit_distance(word, *names);
        if (distance <= allowed && distance < best) {
            best = distance;
            nearest = *names;
        }
    }
    return nearest;
}

const char *text_nearest(const char *word, const char *const *names) {
    const char *nearest = NULL;
    size_t best = SIZE_MAX;
    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        bool shortened = strlen(word) >= 3 && strcasestr(*names, word);
        bool lengthened = strlen(*names) >= 3 && strcasestr(word, *names);
        if (distance < best && (2 * distance <= strlen(*names) || shortened || lengthened)) {
            best = distance;
            nearest = *names;
        }
    }
    return nearest;
}
