#include "base/percent.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void percent_decode(char *text) {
    char *end = text;
    while (*text) {
        long byte = 0;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]))
            byte = strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
        *end++ = (char)(byte ? byte : *text);
        text += byte ? 3 : 1;
    }
    *end = '\0';
}

char *percent_encode(const char *text, const char *kept) {
    char *encoded = calloc(3 * strlen(text) + 1, 1), *end = encoded;
    for (const unsigned char *at = (const unsigned char *)text; encoded && *at; at++)
        end +=
            snprintf(end, sizeof "%00", isalnum(*at) || strchr(kept, *at) ? "%c" : "%%%02X", *at);
    return encoded;
}
