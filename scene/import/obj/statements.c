#include "scene/import/obj/statements.h"

#include <stdlib.h>
#include <string.h>

#include "base/failure.h"
#include "base/list.h"
#include "base/utf8.h"
#include "scene/import/text.h"

#define BLANKS " \t\f\v"

static bool is_blank(int letter) {
    return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v';
}

// The next line, without the blanks around it.
static byte_span take_line(statements *statements) {
    const unsigned char *text = statements->text.bytes;
    size_t start = statements->offset, end = start, size = statements->text.size;
    while (end < size && text[end] != '\n' && text[end] != '\r')
        end++;
    bool crlf = end + 1 < size && text[end] == '\r' && text[end + 1] == '\n';
    statements->offset = end + 1 + crlf;
    statements->lines_read++;
    while (start < end && is_blank(text[start]))
        start++;
    while (start < end && is_blank(text[end - 1]))
        end--;
    return (byte_span){text + start, end - start, NULL};
}

// A final backslash must not swallow the next line if it ends a comment's Windows folder, or if it
// follows a stray byte: in Shift JIS and Big5 it is then the second half of a character.
static bool is_continued(byte_span line) {
    size_t last = line.size - 1;
    if (line.bytes[last] != '\\' || memmem(line.bytes, line.size, " #", 2))
        return false;
    size_t start = last > 0 ? last - 1 : 0; // Of the character before it.
    while (start > 0 && (line.bytes[start] & 0xC0) == 0x80)
        start--;
    return utf8_valid_length((const char *)line.bytes + start, last - start) == last - start;
}

// Copies a line and those that continue it to the buffer. Returns their length.
static size_t gather(statements *statements) {
    size_t length = 0;
    statements->line = statements->lines_read + 1;
    while (statements->offset < statements->text.size) {
        byte_span line = take_line(statements);
        if (line.size == 0 || line.bytes[0] == '#')
            break;
        if (memchr(line.bytes, '\0', line.size))
            statements->cause = "this is binary data, not text; " TEXT_ZERO_HINT;
        else if (!list_reserve(&statements->buffer, &statements->capacity, length + line.size + 1,
                               1))
            statements->cause = OUT_OF_MEMORY;
        if (statements->cause)
            return 0;
        memcpy(statements->buffer + length, line.bytes, line.size);
        length += line.size;
        statements->buffer[length] = '\0';
        if (!is_continued(line))
            break;
        statements->buffer[length - 1] = ' ';
    }
    return length;
}

const char *statements_next(statements *statements) {
    while (statements->offset < statements->text.size && !statements->cause) {
        if (gather(statements) == 0)
            continue;
        statements->rest = statements->buffer;
        const char *keyword = statements_word(statements);
        if (keyword)
            return keyword;
    }
    return NULL;
}

const char *statements_word(statements *statements) {
    char *word = statements->rest + strspn(statements->rest, BLANKS);
    char *end = word + strcspn(word, BLANKS "#");
    statements->rest = is_blank(*end) ? end + 1 + strspn(end + 1, BLANKS) : end;
    *end = '\0';
    return end > word ? word : NULL;
}

char *statements_name(statements *statements) {
    char *name = statements->rest, *end = strstr(name, " # ");
    if (!end)
        end = name + strlen(name);
    statements->rest = end;
    while (end > name && is_blank(end[-1]))
        end--;
    if (end - name >= 2 && strchr("\"'", *name) && end[-1] == *name) {
        name++;
        end--;
    }
    *end = *statements->rest = '\0';
    return name;
}

void statements_free(statements *reader) {
    free(reader->buffer);
    *reader = (statements){0};
}
