#include "scene/import/obj/units.h"

#include <ctype.h>
#include <string.h>

#include "scene/import/text.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define METRIC(symbol, prefix)                                                                     \
    symbol, prefix "meter", prefix "meters", prefix "metre", prefix "metres"

enum { LINE_SIZE = 128 };

// Returns 0 for NULL too.
static double metres_in(const char *word) {
    const struct {
        double metres;
        const char *const *names;
    } units[] = {{1e-6, NAMES(METRIC("um", "micro"), "micron", "microns")},
                 {0.001, NAMES(METRIC("mm", "milli"))},
                 {0.01, NAMES(METRIC("cm", "centi"))},
                 {0.1, NAMES(METRIC("dm", "deci"))},
                 {1, NAMES(METRIC("m", ""))},
                 {1000, NAMES(METRIC("km", "kilo"))},
                 {0.0254, NAMES("in", "inch", "inches")},
                 {0.3048, NAMES("ft", "foot", "feet")},
                 {0.9144, NAMES("yd", "yard", "yards")}};
    for (size_t i = 0; word && i < sizeof units / sizeof *units; i++)
        if (text_is_among(word, units[i].names))
            return units[i].metres;
    return 0;
}

// SketchUp writes "File units = inches", and Maya "This file uses centimeters as units for...".
// Others write "Units: mm" or "Units millimeters".
static double read_comment(char *comment) {
    static const char *const OPENINGS[] = {"this",   "file", "uses",  "model",
                                           "length", "unit", "units", NULL};
    static const char PARTING[] = " \t#:=,;.()\xC2\xA0"; // With a no-break space.
    bool about_units = false;
    char *rest, *word = strtok_r(comment, PARTING, &rest);
    for (; word && text_is_among(word, OPENINGS); word = strtok_r(NULL, PARTING, &rest))
        about_units |= *word == 'u';
    if (!about_units || !word)
        return 0;
    const char *next = strtok_r(NULL, PARTING, &rest);
    return metres_in(next && strcmp(word, "in") == 0 ? next : word);
}

double units_stated(byte_span text) {
    char line[LINE_SIZE];
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++) {
        int letter = text.bytes[i];
        if (letter != '\n' && letter != '\r') {
            if (length < LINE_SIZE - 1 && (length > 0 || !isblank(letter)))
                line[length++] = (char)tolower(letter);
            continue;
        }
        line[length] = '\0';
        if (length > 1 && line[0] == 'v' && isblank(line[1]))
            break;
        double unit = line[0] == '#' ? read_comment(line) : 0;
        if (unit > 0)
            return unit;
        length = 0;
    }
    return 0;
}
