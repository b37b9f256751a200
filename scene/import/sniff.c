#include "scene/import/sniff.h"

#include <ctype.h>
#include <string.h>

#include "scene/import/path.h"
#include "scene/import/text.h"

// A ? stands for any byte.
typedef struct {
    const char *bytes;
    size_t size;
} signature;

#define SIGNATURE(literal)                                                                         \
    { literal, sizeof(literal) - 1 }

static const signature IMAGES[] = {
    SIGNATURE("\x89PNG\r\n\x1A\n"),
    SIGNATURE("\xFF\xD8\xFF"), // JPEG
    SIGNATURE("GIF87a"),
    SIGNATURE("GIF89a"),
    SIGNATURE("RIFF????WEBP"),
    SIGNATURE("\0???ftypavi"),
    SIGNATURE("\0???ftypmif1"), // AVIF under the brand of its container.
    SIGNATURE("BM????????????"
              "?\0\0\0"),
    SIGNATURE("\xABKTX "),
    SIGNATURE("sB?\0M\0"), // Basis Universal
    SIGNATURE("DDS |\0"),
    SIGNATURE("II*\0"), // TIFF, in either byte order.
    SIGNATURE("MM\0*"),
    SIGNATURE("v/1\x01"), // OpenEXR
    SIGNATURE("#?RADIANCE"),
    SIGNATURE("#?RGBE"),
    {0},
};

// What a server stores, and its backups.
static const signature STORES[] = {
    SIGNATURE("SQLite format 3\0"),
    SIGNATURE("\x37\x7F\x06?\x00\x2D\xE2\x18"), // Its write-ahead log.
    SIGNATURE("HOLDFREC"),
    SIGNATURE("REDIS00"),
    {0},
};

static bool starts_with_any(blob head, const signature *known) {
    for (; known->bytes; known++) {
        size_t at = 0;
        while (at < known->size && at < head.size &&
               (known->bytes[at] == '?' || (unsigned char)known->bytes[at] == head.bytes[at]))
            at++;
        if (at == known->size)
            return true;
    }
    return false;
}

// These two have no signature, so their names have to agree. A TGA starts with the length of a
// note, whether it has a palette, and its type.
static bool is_tga(const char *path, blob head) {
    return path_has_extension(path, ".tga") && head.size > 2 && head.bytes[1] <= 1 &&
           (head.bytes[2] & ~8) >= 1 && (head.bytes[2] & ~8) <= 3;
}

static bool is_svg(const char *path, blob head) {
    return path_has_extension(path, ".svg") && memmem(head.bytes, head.size, "<svg", 4);
}

// As keys and settings are. Only a number or two in binary can look like that by chance.
static bool is_text(blob head) {
    enum { LEAST_TEXT_BYTES = 8 };
    char text[SNIFF_BYTES + 1];
    size_t size = head.size;
    while (head.size == SNIFF_BYTES && size > 0 && head.bytes[size - 1] > 0x7F)
        size--; // The last character may be cut.
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(isspace(head.bytes[i]) ? ' ' : head.bytes[i]);
    text[size] = '\0';
    return size >= LEAST_TEXT_BYTES && strlen(text) == size && text_is_printable(text);
}

const char *sniff_check(file_kind kind, const char *path, blob head) {
    if (starts_with_any(head, STORES))
        return "it is a database or a recording";
    if (kind == FILE_BUFFER && is_text(head))
        return "it is text, not a buffer";
    if (kind == FILE_IMAGE && !starts_with_any(head, IMAGES) && !is_tga(path, head) &&
        !is_svg(path, head))
        return "it is not an image of a known format";
    return NULL;
}

bool sniff_is_named_as_buffer(const char *path) {
    return path_has_extension(path, ".bin") || path_has_extension(path, ".glbin") ||
           path_has_extension(path, ".glbuf");
}
