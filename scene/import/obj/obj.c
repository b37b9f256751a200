// Two passes: the vertices, then the faces, since a face may come before the vertices it uses and
// cannot be split without them.
#include "scene/import/obj/obj.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/obj/polygon.h"
#include "scene/import/obj/statements.h"
#include "scene/import/obj/units.h"
#include "scene/import/text.h"
#include "scene/progress.h"

typedef enum { SKIPPED_SHORT_FACE, SKIPPED_SURFACE, SKIPPED_UNKNOWN, SKIPPED_KINDS } skipped_kind;

typedef struct {
    const model_input *input;
    model *result;
    failure *error;
    statements lines;
    size_t vertices_so_far; // What a negative index counts back from.
    uint32_t *corners;      // Of one face: POLYGON_MAX_CORNERS.
    char *group;            // The name of the faces that are being read, or NULL.
    struct {
        size_t count, first_line;
    } skipped[SKIPPED_KINDS];
} obj_reader;

__attribute__((format(printf, 2, 3))) static bool fail(obj_reader *reader, const char *format,
                                                       ...) {
    failure cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    return failure_set(reader->error, "%s: line %zu: %s", reader->input->file.path,
                       reader->lines.line, cause.message);
}

static bool skip(obj_reader *reader, skipped_kind kind) {
    if (reader->skipped[kind].count++ == 0)
        reader->skipped[kind].first_line = reader->lines.line;
    return true;
}

// What follows the third number is a weight or a colour. A vertex that is not finite is a fault
// only if a face uses it, so it is kept as NaN and its line.
static bool read_vertex(obj_reader *reader) {
    source_mesh *mesh = &reader->result->mesh;
    if (mesh->vertex_count >= SCENE_MAX_VERTICES)
        return fail(reader, "more than the limit of %d vertices", SCENE_MAX_VERTICES);
    if (!model_reserve(reader->result, 1, 0))
        return fail(reader, OUT_OF_MEMORY);
    double *vertex = mesh->vertices[mesh->vertex_count++];
    // Microsoft's C library wrote "1.#INF" and "-1.#IND", which would be read as comments.
    const char *comment = strchr(reader->lines.rest, '#');
    bool finite = !comment ||
                  (strncmp(comment - 1, ".#IN", 4) != 0 && strncmp(comment - 1, ".#QNAN", 6) != 0);
    for (int axis = 0; axis < 3 && finite; axis++) {
        const char *word = statements_word(&reader->lines);
        if (!word)
            return fail(reader, "a vertex needs 3 numbers, and this has %d", axis);
        char *end;
        vertex[axis] = strtod(word, &end);
        if (*end)
            return fail(reader, "\"%.40s\" is not a finite number%s", word,
                        *end == ',' ? "; use a decimal point, and spaces between numbers" : "");
        finite = isfinite(vertex[axis]);
    }
    if (!finite)
        memcpy(vertex, (double[3]){NAN, (double)reader->lines.line, 0}, sizeof(double[3]));
    return true;
}

// A corner is v, v/vt, v//vn or v/vt/vn, and only v matters.
static bool read_corner(obj_reader *reader, const char *word, uint32_t *vertex) {
    char *end;
    long long number = strtoll(word, &end, 10);
    if (end == word || (*end && *end != '/'))
        return fail(reader, "\"%.40s\" is not a vertex number", word);
    if (number == 0)
        return fail(reader, "there is no vertex 0; they are numbered from 1");
    long long known =
        (long long)(number < 0 ? reader->vertices_so_far : reader->result->mesh.vertex_count);
    if (number > known || number < -known)
        return fail(reader, "there is no vertex %lld; the file has %lld%s", number, known,
                    number < 0 ? " so far" : "");
    *vertex = (uint32_t)(number < 0 ? known + number : number - 1);
    const double *point = reader->result->mesh.vertices[*vertex];
    return !isnan(point[0]) ||
           fail(reader, "it uses the vertex on line %.0f, which is not a finite number", point[1]);
}

// `name` is that of the next part, or NULL at the end.
static bool end_part(obj_reader *reader, const char *name) {
    model *result = reader->result;
    size_t known = result->part_count;
    bool ended = model_end_part(result) && model_name_parts(result, known, result, reader->group);
    free(reader->group);
    reader->group = name ? strdup(name) : NULL;
    return ended && (reader->group || !name);
}

static bool read_face(obj_reader *reader) {
    size_t count = 0;
    for (const char *word; (word = statements_word(&reader->lines)); count++) {
        if (count == POLYGON_MAX_CORNERS)
            return fail(reader, "a face has more than the limit of %d corners; export triangles",
                        POLYGON_MAX_CORNERS);
        if (!read_corner(reader, word, &reader->corners[count]))
            return false;
    }
    if (count < 3)
        return skip(reader, SKIPPED_SHORT_FACE);
    source_mesh *mesh = &reader->result->mesh;
    if (mesh->triangle_count + count - 2 > reader->input->max_triangles)
        return fail(reader, TOO_MANY_TRIANGLES);
    return (model_reserve(reader->result, 0, count - 2) &&
            polygon_triangulate(mesh, reader->corners, count)) ||
           fail(reader, OUT_OF_MEMORY);
}

#define BETWEEN_NAMES " \t\"'"

// Spaces may part several names or belong to one, so a name ends only after ".mtl". Each may be in
// quotes.
static bool read_libraries(obj_reader *reader) {
    const char *name = statements_name(&reader->lines);
    for (name += strspn(name, BETWEEN_NAMES); *name;) {
        const char *end = name;
        while ((end = strcasestr(end, ".mtl")) && !strchr(BETWEEN_NAMES, end[strlen(".mtl")]))
            end++;
        size_t length = end ? (size_t)(end - name) + strlen(".mtl") : strlen(name);
        if (!list_add_string(&reader->result->libraries, "%.*s", (int)length, name))
            return fail(reader, OUT_OF_MEMORY);
        name += length + strspn(name + length, BETWEEN_NAMES);
    }
    return true;
}

// Statements about looks, points, lines and curves, none of which can be touched.
static bool is_harmless(const char *keyword) {
    static const char *const keywords[] = {
        "vt",        "vn",    "s",      "usemtl", "l",      "p",      "vp",
        "vc",        "mg",    "lod",    "bevel",  "usemap", "maplib", "c_interp",
        "d_interp",  "ctech", "cstype", "deg",    "bmat",   "step",   "curv",
        "curv2",     "parm",  "trim",   "hole",   "scrv",   "sp",     "shadow_obj",
        "trace_obj", "stech", "end",    "con",    NULL};
    return text_is_among(keyword, keywords);
}

static bool first_pass(obj_reader *reader, const char *keyword) {
    return strcmp(keyword, "v") != 0 || read_vertex(reader);
}

static bool second_pass(obj_reader *reader, const char *keyword) {
    if (strcmp(keyword, "v") == 0) {
        reader->vertices_so_far++;
        return true;
    }
    if (strcmp(keyword, "f") == 0 || strcmp(keyword, "fo") == 0)
        return read_face(reader);
    if (strcmp(keyword, "o") == 0 || strcmp(keyword, "g") == 0)
        return end_part(reader, statements_name(&reader->lines)) || fail(reader, OUT_OF_MEMORY);
    if (strcmp(keyword, "mtllib") == 0)
        return read_libraries(reader);
    if (strcmp(keyword, "surf") == 0)
        return skip(reader, SKIPPED_SURFACE);
    return is_harmless(keyword) || skip(reader, SKIPPED_UNKNOWN);
}

static bool run_pass(obj_reader *reader, byte_span text, const char *stage,
                     bool (*pass)(obj_reader *, const char *)) {
    reader->lines = (statements){.text = text};
    bool read = true;
    for (const char *keyword; read && (keyword = statements_next(&reader->lines));) {
        progress_report(stage, reader->lines.offset, text.size);
        read = pass(reader, keyword);
    }
    if (reader->lines.cause)
        read = fail(reader, "%s", reader->lines.cause);
    statements_free(&reader->lines);
    return read;
}

static bool finish(obj_reader *reader) {
    static const char *const names[SKIPPED_KINDS] = {
        [SKIPPED_SHORT_FACE] = "a face with fewer than 3 corners",
        [SKIPPED_SURFACE] = "a free-form surface (export it as polygons)",
        [SKIPPED_UNKNOWN] = "a line that is not an OBJ statement",
    };
    bool done = end_part(reader, NULL) && model_drop_unused_vertices(reader->result);
    for (int kind = 0; kind < SKIPPED_KINDS && done; kind++)
        if (reader->skipped[kind].count > 0)
            done = list_add_string(&reader->result->warnings, "line %zu: skipped %s; %zu in all",
                                   reader->skipped[kind].first_line, names[kind],
                                   reader->skipped[kind].count);
    return done || failure_set(reader->error, "%s: " OUT_OF_MEMORY, reader->input->file.path);
}

bool obj_read(const model_input *input, model *result, failure *error) {
    byte_span text;
    const char *cause = text_decode(input->contents, &text);
    if (cause)
        return failure_set(error, "%s: %s", input->file.path, cause);
    obj_reader reader = {.input = input,
                         .result = result,
                         .error = error,
                         .corners = malloc(POLYGON_MAX_CORNERS * sizeof(uint32_t))};
    bool read = (reader.corners || fail(&reader, OUT_OF_MEMORY)) &&
                run_pass(&reader, text, "reading vertices", first_pass);
    if (read && result->mesh.vertex_count == 0)
        read = failure_set(error, "%s: it has no vertices (\"v\" lines), so it is not an OBJ mesh",
                           input->file.path);
    read = read && run_pass(&reader, text, "reading faces", second_pass) && finish(&reader);
    result->stated.unit = units_stated(text);
    free(reader.group);
    free(reader.corners);
    byte_span_free(&text);
    return read;
}
