// The %XX escapes of a URI.
#pragma once

// Undoes the escapes in place. A % that starts no escape stays, and so does %00.
void percent_decode(char *text);

// Escapes all but ASCII letters, digits and the characters of `kept`. The caller frees the result,
// which is NULL when out of memory.
char *percent_encode(const char *text, const char *kept);
