#include "scene/import/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

#include "base/percent.h"
#include "scene/import/gltf/buffers.h"
#include "scene/import/gltf/glb.h"
#include "scene/import/gltf/nodes.h"

// ---- External files
//
// The files that a renderer needs beside a glTF.

static size_t count_of(json_field root, const char *list_key) {
    return json_array_size(field_get(root, list_key).value);
}

// It lasts until the next call.
static json_t *entry_of(json_field root, const char *list_key, size_t index) {
    document_release(root.file);
    return field_at(field_get(root, list_key), index).value;
}

static const char *file_named_by(const json_t *entry) {
    const char *uri = json_string_value(json_object_get(entry, "uri"));
    return uri && !buffers_is_data_uri(uri) ? uri : NULL;
}

static void add_file(json_field root, const json_t *entry, list *names) {
    const char *uri = file_named_by(entry);
    if (uri && list_add_string(names, "%s", uri))
        percent_decode(list_string(names, names->count - 1));
    else if (uri)
        field_fail(root, OUT_OF_MEMORY);
}

// Marks each index below `count` that is given as `key`, at any depth, and so in extensions too.
static void mark_references(json_t *value, const char *key, bool *used, size_t count) {
    const json_t *index = json_object_get(value, key);
    if (json_is_number(index) && json_number_value(index) >= 0 &&
        json_number_value(index) < (double)count)
        used[(size_t)json_number_value(index)] = true;
    for (size_t i = 0; i < json_array_size(value); i++)
        mark_references(json_array_get(value, i), key, used, count);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        mark_references(json_object_iter_value(at), key, used, count);
}

// Those with no geometry, which may hold such things as texture coordinates, animations and images.
static void list_other_buffers(json_field root, const buffers *buffers, model *result) {
    bool *views = calloc(buffers->view_count + buffers->buffer_count + 1, sizeof *views);
    if (!views) {
        field_fail(root, OUT_OF_MEMORY);
        return;
    }
    bool *used = views + buffers->view_count;
    for (const char *const *list_key = WORDS("accessors", "images", "meshes"); *list_key;
         list_key++)
        for (size_t i = 0; i < count_of(root, *list_key); i++)
            mark_references(entry_of(root, *list_key, i), "bufferView", views, buffers->view_count);
    for (size_t i = 0; i < buffers->view_count; i++)
        if (views[i])
            mark_references(entry_of(root, "bufferViews", i), "buffer", used,
                            buffers->buffer_count);
    for (size_t i = 0; i < buffers->buffer_count; i++)
        if (!buffers->loaded[i].bytes)
            add_file(root, entry_of(root, "buffers", i),
                     used[i] ? &result->other_buffers : &result->unused_buffers);
    free(views);
}

// Lists its images, and its buffers by their use, once its geometry has been read from `buffers`.
// A flaw in the rest is no reason to refuse the geometry, so nothing here is checked.
static void list_external_files(json_field root, const buffers *buffers, model *result) {
    bool others = false;
    for (size_t i = 0; i < buffers->buffer_count; i++) {
        const json_t *buffer = entry_of(root, "buffers", i);
        if (buffers->loaded[i].bytes)
            add_file(root, buffer, &result->geometry_buffers);
        else
            others |= file_named_by(buffer) != NULL;
    }
    if (others) // Few files have any, and the search reads all of a large one again.
        list_other_buffers(root, buffers, result);
    for (size_t i = 0; i < count_of(root, "images"); i++)
        add_file(root, entry_of(root, "images", i), &result->images);
}

// ---- The document

static bool parse_version(json_field at, unsigned long *major, unsigned long *minor) {
    const char *text = field_text(at, "");
    char *end;
    *major = strtoul(text, &end, 10);
    *minor = *end == '.' ? strtoul(end + 1, &end, 10) : 0;
    return end > text || field_fail(at, "\"%.40s\" is not a version such as \"2.0\"", text);
}

// A later minor version only adds what may be ignored, unless `minVersion` says otherwise.
static void check_version(json_field root) {
    json_field asset = field_require(root, "asset");
    json_field version = field_require(asset, "version"), least = field_get(asset, "minVersion");
    unsigned long major, minor;
    if (parse_version(version, &major, &minor) && major != 2)
        field_fail(version, "this is glTF %lu.%lu; export it as glTF 2.0", major, minor);
    if (least.value && parse_version(least, &major, &minor) &&
        (major > 2 || (major == 2 && minor > 0)))
        field_fail(least, "the file needs a reader of glTF %lu.%lu; export it as glTF 2.0", major,
                   minor);
}

// An extension leaves every triangle as it is if its name is one of these vendors, whose naming is
// known, and then one of these topics. A final _ starts a family.
static const char *const known_vendors[] = {"KHR_",    "EXT_",  "ADOBE_", "AGI_",     "BENTLEY_",
                                            "CESIUM_", "FB_",   "GODOT_", "GRIFFEL_", "INTEL_",
                                            "MOZ_",    "MSFT_", "NV_",    "VRMC_",    NULL};
static const char *const harmless_topics[] = {
    // Looks
    "materials_", "material_", "alt_materials", "pbr_attributes", "texture_", "image_", "packing_",
    "lights", "lights_", "lightmap", "environment_", "technique_webgl", "techniques_webgl", "blend",
    "render_order", "displaymapping_", "primitive_outline", "mesh_primitive_edge_visibility",
    "gaussian_splatting", "gaussian_splatting_", "camera_", "lod", "node_visibility",
    // Sound and behaviour
    "audio", "audio_", "animation_", "articulations", "interactivity", "node_selectability",
    "node_hoverability",
    // Metadata
    "xmp", "xmp_json_ld", "mesh_features", "instance_features", "feature_metadata",
    "structural_metadata", "geometry_metadata", "stk_metadata", "bim_data", "mesh_manifold",
    "ngon_encoding", "single_root", NULL};

static const char *const geometry_extensions[] = {
    "KHR_mesh_quantization",   "KHR_draco_mesh_compression", "EXT_meshopt_compression",
    "KHR_meshopt_compression", "EXT_mesh_gpu_instancing",    NULL};

static bool is_listed(const char *word, const char *const *names) {
    for (; *names; names++) {
        size_t length = strlen(*names);
        if (strncmp(word, *names, length) == 0 && ((*names)[length - 1] == '_' || !word[length]))
            return true;
    }
    return false;
}

static bool is_acceptable(const char *extension) {
    return is_listed(extension, geometry_extensions) ||
           (is_listed(extension, known_vendors) &&
            is_listed(strchr(extension, '_') + 1, harmless_topics));
}

static void check_extensions(json_field required) {
    for (size_t i = 0; i < field_count(required); i++) {
        const char *name = field_text(field_at(required, i), "");
        if (!is_acceptable(name))
            field_fail(field_at(required, i),
                       "the file requires the extension %.80s, which is not supported; export it "
                       "without",
                       name);
    }
}

// What clients/convert found in the file that this one was made of. Anything amiss is passed over.
static void read_conversion(json_field root, model *result) {
    enum { MOST_WARNINGS = 20 };
    const json_t *extras = json_object_get(field_get(root, "asset").value, "extras");
    const json_t *facts = json_object_get(extras, "holdfast");
    double unit = json_number_value(json_object_get(facts, "unit"));
    const json_t *ground = json_object_get(facts, "ground");
    const char *up = json_string_value(json_object_get(facts, "up"));
    result->stated = (stated_frame){.unit = unit >= 1e-6 && unit <= 1e6 ? unit : 0,
                                    .z_up = up && strcmp(up, "z") == 0,
                                    .applied = true,
                                    .wants_ground = json_is_number(ground),
                                    .ground_height = json_number_value(ground)};
    for (size_t i = 0; i < MOST_WARNINGS; i++) {
        const char *text = json_string_value(json_array_get(json_object_get(facts, "warnings"), i));
        if (text && !list_add_string(&result->warnings, "%.600s", text))
            field_fail(root, OUT_OF_MEMORY);
    }
}

bool gltf_read(const model_input *input, model *result, failure *error) {
    byte_span json, binary;
    if (!glb_split(input->file.path, input->contents, &json, &binary, error))
        return false;
    document document;
    document_kind kind =
        json.bytes == input->contents.bytes ? DOCUMENT_EXPORTED : DOCUMENT_EMBEDDED;
    if (document_open(&document, input->file.path, json, kind, error)) {
        json_field root = document_root(&document);
        check_version(root);
        check_extensions(field_get(root, "extensionsRequired"));
        read_conversion(root, result);
        buffers buffers;
        if (buffers_open(&buffers, root, input->file, binary) &&
            nodes_read(root, &buffers, input, result))
            list_external_files(root, &buffers, result);
        buffers_close(&buffers);
    }
    document_close(&document);
    return !document.failed;
}
