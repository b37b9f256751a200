// Text as editors and exporters save it, and text that is safe to print.
#pragma once

#include <stdbool.h>

#include "base/byte_span.h"

// What to add to a message about text that holds zero bytes.
#define TEXT_ZERO_HINT "if it is UTF-16 with no byte-order mark, save it as UTF-8"

// Text is UTF-8 unless a byte-order mark says that it is UTF-16 or UTF-32, which are converted.
// Drops the mark, and the padding that tools leave at the end; stray bytes stay. `text` may borrow
// from `raw`; release it with byte_span_free. Returns the cause of a failure, or NULL.
const char *text_decode(byte_span raw, byte_span *text);

// A copy with U+FFFD for the bytes that are not UTF-8, just as a browser's TextDecoder gives, and a
// NUL after it. Its bytes are NULL when out of memory.
byte_span text_replace_strays(const void *bytes, size_t size);

// Overwrites with `replacement` each byte that utf8_is_printable would object to.
void text_sanitize(char *text, char replacement);

// A copy of as many whole characters as fit in `limit` bytes; NULL when out of memory.
char *text_truncate(const char *text, size_t limit);

// Whether `word` is one of `names`, which ends in NULL.
bool text_is_among(const char *word, const char *const *names);

// Of `names`, the one that `word` is most likely a slip for; NULL if none is.
const char *text_nearest(const char *word, const char *const *names);

// Likewise, for a word that may well mean something else: it has to start the same and be off by a
// letter, or by two for a long name.
const char *text_typo_for(const char *word, const char *const *names);
