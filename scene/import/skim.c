// jansson reads a character at a time through a callback, which is half the time of a large load.
// So brackets, plain text and whole numbers are taken here, and jansson gets all that is subtler.
#include "scene/import/skim.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_DEPTH = 8,   // Anything deeper is left to jansson, which has its own limit.
    MAX_DIGITS = 15, // A double holds any such number exactly.
};

// Moves past white space, and gives what comes next; 0 at the end.
static int peek(skimmer *from) {
    for (; from->at < from->text.size; from->at++) {
        int letter = from->text.bytes[from->at];
        if (letter != ' ' && letter != '\n' && letter != '\r' && letter != '\t')
            return letter;
    }
    return 0;
}

bool skim_take(skimmer *from, char wanted) {
    bool found = peek(from) == wanted;
    from->at += found;
    return found;
}

bool skim_done(skimmer *from) {
    peek(from);
    return from->at == from->text.size;
}

bool skim_past(skimmer *from) {
    peek(from);
    const unsigned char *bytes = from->text.bytes;
    size_t start = from->at, end = start, size = from->text.size;
    for (size_t depth = 0; end < size; end++) {
        unsigned char letter = bytes[end];
        if (letter == '"') {
            while (++end < size && bytes[end] != '"')
                end += bytes[end] == '\\';
        } else if (letter == '[' || letter == '{') {
            depth++;
        } else if (letter == ']' || letter == '}') {
            if (depth-- == 0)
                break;
        } else if (depth == 0 && (letter == ',' || letter == ':')) {
            break;
        }
    }
    from->at = end < size ? end : size;
    return from->at > start;
}

// Takes text in quotes, if it has no escape or control character.
static bool take_plain_text(skimmer *from, const char **text, size_t *length) {
    if (peek(from) != '"')
        return false;
    const unsigned char *bytes = from->text.bytes;
    size_t start = from->at + 1, end = start;
    while (end < from->text.size && bytes[end] >= ' ' && bytes[end] != '"' && bytes[end] != '\\')
        end++;
    if (end == from->text.size || bytes[end] != '"')
        return false;
    *text = (const char *)bytes + start;
    *length = end - start;
    from->at = end + 1;
    return true;
}

static json_t *read_leaf(skimmer *from) {
    const char *text;
    size_t length;
    if (take_plain_text(from, &text, &length))
        return json_stringn_nocheck(text, length);
    text = (const char *)from->text.bytes + from->at;
    size_t start = from->at, digits = 0;
    if (!skim_past(from))
        return NULL;
    length = from->at - start;
    double whole = 0;
    for (; digits < length && digits < MAX_DIGITS && isdigit((unsigned char)text[digits]); digits++)
        whole = 10 * whole + (text[digits] - '0');
    if (digits == length && (*text != '0' || length == 1))
        return json_real(whole);
    return json_loadb(text, length, from->flags | JSON_DECODE_ANY, NULL);
}

static json_t *kept_if(bool sound, json_t *value) {
    if (sound)
        return value;
    json_decref(value);
    return NULL;
}

json_t *skim_object(skimmer *from, json_t *(*read)(skimmer *, void *), void *context) {
    if (!skim_take(from, '{'))
        return NULL;
    json_t *object = json_object();
    if (skim_take(from, '}'))
        return object;
    bool sound;
    do {
        const char *key;
        size_t length;
        json_t *escaped = NULL;
        if (!take_plain_text(from, &key, &length)) {
            escaped = read_leaf(from);
            key = json_string_value(escaped);
            length = json_string_length(escaped);
        }
        sound = key && !memchr(key, 0, length) && skim_take(from, ':') &&
                json_object_setn_new_nocheck(object, key, length, read(from, context)) == 0;
        json_decref(escaped);
    } while (sound && skim_take(from, ','));
    return kept_if(sound && skim_take(from, '}'), object);
}

static json_t *read_nested(skimmer *from, void *outer_depth) {
    int depth = *(const int *)outer_depth + 1;
    if (depth <= MAX_DEPTH && peek(from) == '{')
        return skim_object(from, read_nested, &depth);
    if (depth > MAX_DEPTH || !skim_take(from, '['))
        return read_leaf(from);
    json_t *list = json_array();
    if (skim_take(from, ']'))
        return list;
    bool sound;
    do
        sound = json_array_append_new(list, read_nested(from, &depth)) == 0;
    while (sound && skim_take(from, ','));
    return kept_if(sound && skim_take(from, ']'), list);
}

json_t *skim_value(skimmer *from) {
    return read_nested(from, &(int){0});
}
