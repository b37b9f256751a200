#include "server/http/api/csv.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/utf8.h"
#include "server/runtime/clock.h"

// Without it, Excel reads the file in the system's own code page.
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void put(byte_buffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

// Past ASCII it rules out the digits, signs and spaces that can begin a number or a formula.
static bool begins_with_letter(const char *text) {
    static const uint32_t OTHERS[][2] = {
        {0x80, 0xbf},     // Currency signs, fractions and the no-break space.
        {0x660, 0x66d},   // Arabic digits,
        {0x6f0, 0x6f9},   // and Persian ones.
        {0x966, 0x96f},   // Devanagari digits.
        {0xe3f, 0xe3f},   // The baht,
        {0xe50, 0xe59},   // and Thai digits.
        {0x2000, 0x22ff}, // Spaces, dashes, currency signs and operators.
        {0x3000, 0x3000}, // The wide space.
        {0xfe50, 0xffef}, // Small and wide forms of ASCII.
    };
    uint32_t first = 0;
    utf8_next(text, strlen(text), &first);
    if (first < 0x80)
        return isalpha((int)first);
    for (size_t i = 0; i < sizeof OTHERS / sizeof *OTHERS; i++)
        if (first >= OTHERS[i][0] && first <= OTHERS[i][1])
            return false;
    return true;
}

// Such as "May 4", "SEPT2" or "Tue 3/4/26".
static bool looks_like_date(const char *text) {
    static const char *const WORDS[] = {
        "january",   "february",  "march",   "april",    "may",      "june",   "july",
        "august",    "september", "october", "november", "december", "monday", "tuesday",
        "wednesday", "thursday",  "friday",  "saturday", "sunday"};
    size_t letters = 0;
    while (isalpha((unsigned char)text[letters]))
        letters++;
    for (size_t i = 0; letters >= 3 && i < sizeof WORDS / sizeof *WORDS; i++)
        if (strncasecmp(text, WORDS[i], letters) == 0)
            return strpbrk(text, "0123456789") != NULL;
    return false;
}

// A spreadsheet ignores spaces after it.
static bool is_word(const char *text, const char *word) {
    size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, " ")];
}

static bool stays_text(const char *text) {
    return begins_with_letter(text) && !looks_like_date(text) && !is_word(text, "true") &&
           !is_word(text, "false");
}

// A spreadsheet that splits at these and not at commas misses the quote that opens a field, and so
// begins a cell after each one in it.
#define OTHER_SEPARATORS ";\t\r\n"

static bool may_be_formula(const char *cell) {
    cell += strspn(cell, " ");
    return *cell && !strchr(OTHER_SEPARATORS, *cell) && !isdigit((unsigned char)*cell) &&
           !begins_with_letter(cell);
}

static void put_text(byte_buffer *out, const char *text) {
    put(out, stays_text(text) ? "\"" : "\"'");
    for (const char *mark; (mark = strpbrk(text, "\"" OTHER_SEPARATORS)); text = mark + 1) {
        buffer_append(out, text, (size_t)(mark + 1 - text));
        put(out, *mark == '"' ? "\"" : may_be_formula(mark + 1) ? "'" : "");
    }
    put(out, text);
    put(out, "\"");
}

static void put_field(byte_buffer *out, const logged_event *entry, event_field field) {
    if (event_fields[field].type == HOLDS_TEXT) {
        put_text(out, entry->texts[field]);
        return;
    }
    char spelt[DATE_BYTES];
    if (event_fields[field].type == HOLDS_DATE)
        date_format(entry->numbers[field], spelt);
    else
        snprintf(spelt, sizeof spelt, "%" PRId64, entry->numbers[field]);
    put(out, spelt);
}

static void end_field(byte_buffer *out, event_field field) {
    put(out, field + 1 < FIELD_COUNT ? "," : "\r\n");
}

void csv_write_heading(byte_buffer *out) {
    put(out, BYTE_ORDER_MARK);
    for (event_field field = 0; field < FIELD_COUNT; field++) {
        put(out, event_fields[field].name);
        end_field(out, field);
    }
}

void csv_write_row(byte_buffer *out, const logged_event *entry) {
    for (event_field field = 0; field < FIELD_COUNT; field++) {
        if (logged_event_has(entry, field))
            put_field(out, entry, field);
        end_field(out, field);
    }
}
