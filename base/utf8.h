// Strict UTF-8: no overlong forms, no surrogates, nothing past U+10FFFF.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Reads the character at the start of `text`. Returns its length, or 0 if there is no valid one.
size_t utf8_next(const char *text, size_t size, uint32_t *character);

static inline bool utf8_is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

// The length of the longest valid prefix.
size_t utf8_valid_length(const char *text, size_t size);

// The length of the longest valid prefix that has no control character.
size_t utf8_printable_length(const char *text);

static inline bool utf8_is_printable(const char *text) {
    return !text[utf8_printable_length(text)];
}
