#include "scene/import/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

enum { END_OF_DOS_FILE = 0x1A, LONG_WORD = 8, LONGEST_WORD = 32 };

static bool starts_with(byte_span text, const char *prefix, size_t length) {
    return text.size >= length && memcmp(text.bytes, prefix, length) == 0;
}

// Without a mark, the zero half of the first two characters gives UTF-16 away.
static const char *wide_encoding(byte_span raw) {
    if (starts_with(raw, "\xFF\xFE\0\0", 4) || starts_with(raw, "\0\0\xFE\xFF", 4))
        return "UTF-32";
    if (starts_with(raw, "\xFF\xFE", 2) || starts_with(raw, "\xFE\xFF", 2))
        return "UTF-16";
    const unsigned char *at = raw.bytes;
    if (raw.size >= 4 && at[0] && !at[1] && at[2] && !at[3])
        return "UTF-16LE";
    if (raw.size >= 4 && !at[0] && at[1] && !at[2] && at[3])
        return "UTF-16BE";
    return NULL;
}

static const char *convert(byte_span raw, const char *encoding, byte_span *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return "this system cannot convert its encoding; save it as UTF-8";
    size_t capacity = 3 * raw.size, room = capacity;
    char *bytes = malloc(capacity), *to = bytes, *from = (char *)raw.bytes;
    const char *cause = bytes ? NULL : OUT_OF_MEMORY;
    if (bytes && iconv(converter, &from, &raw.size, &to, &room) == (size_t)-1)
        cause = "it is not text in UTF-8, UTF-16 or Windows-1252";
    iconv_close(converter);
    *text = (byte_span){(unsigned char *)bytes, capacity - room, bytes};
    if (cause)
        byte_span_free(text);
    return cause;
}

const char *text_decode(byte_span raw, byte_span *text, bool *guessed) {
    const char *encoding = wide_encoding(raw);
    while (!encoding && starts_with(raw, "\xEF\xBB\xBF", 3)) {
        raw.bytes += 3;
        raw.size -= 3;
    }
    bool guess = !encoding && utf8_valid_length((const char *)raw.bytes, raw.size) < raw.size;
    if (guessed)
        *guessed = guess;
    *text = (byte_span){raw.bytes, raw.size, NULL};
    const char *cause = NULL;
    if (encoding)
        cause = convert(raw, encoding, text);
    // Latin-1 takes any byte, so that a comment in some other code page never stops a load.
    else if (guess && convert(raw, "WINDOWS-1252", text))
        cause = convert(raw, "ISO-8859-1", text);
    while (text->size > 0 &&
           (!text->bytes[text->size - 1] || text->bytes[text->size - 1] == END_OF_DOS_FILE))
        text->size--;
    return cause;
}

static size_t printable_length(const char *text) {
    uint32_t character;
    size_t length = utf8_next(text, strnlen(text, 4), &character);
    return length && utf8_is_control(character) ? 0 : length;
}

bool text_is_printable(const char *text) {
    for (size_t length; *text; text += length)
        if (!(length = printable_length(text)))
            return false;
    return true;
}

void text_sanitize(char *text, char replacement) {
    while (*text) {
        size_t length = printable_length(text);
        if (length)
            text += length;
        else
            *text++ = replacement;
    }
}

char *text_truncate(const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    return strndup(text, length);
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
