#include "base/utf8.h"

#include <string.h>

size_t utf8_next(const char *text, size_t size, uint32_t *character) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (size == 0)
        return 0;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    *character = code;
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

// Nearly all of a large file is ASCII, which can be skipped eight bytes at a time. The WebAssembly
// module checks only short names, and does without.
static size_t skip_ascii(const char *text, size_t at, size_t size) {
#ifndef __wasm__
    for (uint64_t word; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
#endif
    return at;
}

size_t utf8_valid_length(const char *text, size_t size) {
    size_t at = skip_ascii(text, 0, size);
    uint32_t character;
    for (size_t length; (length = utf8_next(text + at, size - at, &character));)
        at = skip_ascii(text, at + length, size);
    return at;
}

size_t utf8_printable_length(const char *text) {
    size_t at = 0, length;
    uint32_t character;
    // The NUL is a control character, and no continuation byte, so nothing past it is read.
    while ((length = utf8_next(text + at, 4, &character)) && !utf8_is_control(character))
        at += length;
    return at;
}
