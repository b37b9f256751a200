// Text as editors and exporters save it, and text that is safe to print.
#pragma once

#include <stdbool.h>

#include "scene/import/file.h"

// Gives `raw` as UTF-8, with no byte-order mark and none of the padding that tools leave at the
// end. UTF-16 and UTF-32 are converted. Other bytes that are not UTF-8 are taken for Windows-1252,
// which sets `*guessed` (if not NULL). `text` may borrow from `raw`; release it with
// byte_span_free. Returns the cause of a failure, or NULL.
const char *text_decode(byte_span raw, byte_span *text, bool *guessed);

// Whether this is UTF-8 with no control character.
bool text_is_printable(const char *text);

// Overwrites with `replacement` each byte that text_is_printable would object to.
void text_sanitize(char *text, char replacement);

// A copy of as many whole characters as fit in `limit` bytes; NULL when out of memory.
char *text_truncate(const char *text, size_t limit);

// Of `names`, which ends in NULL, the one that `word` is most likely a slip for; NULL if none is.
const char *text_nearest(const char *word, const char *const *names);

// Likewise, for a word that may well mean something else: it has to start the same and be off by a
// letter, or by two for a long name.
const char *text_typo_for(const char *word, const char *const *names);
