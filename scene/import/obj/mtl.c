#include "scene/import/obj/mtl.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/failure.h"
#include "scene/import/obj/statements.h"
#include "scene/import/path.h"
#include "scene/import/text.h"

static bool names_texture(const char *keyword) {
    static const char *const keywords[] = {"bump", "disp", "decal", "refl", "norm"};
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        if (strcasecmp(keyword, keywords[i]) == 0)
            return true;
    return strncasecmp(keyword, "map_", 4) == 0 && strcasecmp(keyword, "map_aat") != 0;
}

// Whether `text` starts with a number that is not the last word, which is always the file's.
static bool starts_with_argument(const char *text) {
    char *end;
    strtod(text, &end);
    return end > text && (*end == ' ' || *end == '\t');
}

// Each option has one argument, and some may have more numbers: "-s 2 2 1 -clamp on wood.png".
static void skip_options(statements *statements) {
    while (*statements->rest == '-' && strpbrk(statements->rest, " \t")) {
        const char *option = statements_word(statements);
        int optional = 0;
        if (strcmp(option, "-mm") == 0)
            optional = 1;
        else if (strlen(option) == 2 && strchr("ost", option[1]))
            optional = 2;
        statements_word(statements);
        for (; optional > 0 && starts_with_argument(statements->rest); optional--)
            statements_word(statements);
    }
}

// Some exporters put them after the file's name: "bump wood.png -bm 0.5".
static void cut_later_options(char *rest) {
    static const char *const options[] = {"o",      "s",       "t",      "bm",     "mm",
                                          "cc",     "clamp",   "blendu", "blendv", "boost",
                                          "texres", "imfchan", "type"};
    for (char *blank = rest; (blank = strpbrk(blank, " \t")); blank++) {
        for (size_t i = 0; blank[1] == '-' && i < sizeof options / sizeof *options; i++) {
            size_t length = strlen(options[i]);
            if (strncmp(blank + 2, options[i], length) == 0 &&
                isblank((unsigned char)blank[2 + length])) {
                *blank = '\0';
                return;
            }
        }
    }
}

const char *mtl_list_textures(const char *path, byte_span contents, list *textures) {
    byte_span text;
    const char *cause = text_decode(contents, &text);
    statements statements = {.text = text};
    bool named = path_has_extension(path, ".mtl"), has_material = false;
    size_t count = 0;
    for (const char *keyword; !cause && (keyword = statements_next(&statements)); count++) {
        has_material |= (named || count == 0) && strcasecmp(keyword, "newmtl") == 0;
        if (!names_texture(keyword))
            continue;
        skip_options(&statements);
        cut_later_options(statements.rest);
        const char *name = statements_name(&statements);
        if (*name && !list_add_string(textures, "%s", name))
            cause = OUT_OF_MEMORY;
    }
    if (!cause)
        cause = statements.cause;
    if (!cause && !has_material && !(named && (count == 0 || textures->count > 0)))
        cause = "it is not a material library";
    statements_free(&statements);
    byte_span_free(&text);
    return cause;
}
