#include "scene/import/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

#include "scene/import/gltf/container.h"
#include "scene/import/gltf/nodes.h"
#include "scene/import/path.h"

static bool parse_version(field at, unsigned long *major, unsigned long *minor) {
    const char *text = field_text(at, "");
    char *end;
    *major = strtoul(text, &end, 10);
    *minor = *end == '.' ? strtoul(end + 1, &end, 10) : 0;
    return end > text || field_fail(at, "\"%.40s\" is not a version such as \"2.0\"", text);
}

// A later minor version only adds what may be ignored, unless `minVersion` says otherwise.
static void check_version(field root) {
    field asset = field_require(root, "asset");
    field version = field_require(asset, "version"), least = field_get(asset, "minVersion");
    unsigned long major, minor;
    if (parse_version(version, &major, &minor) && major != 2)
        field_fail(version, "this is glTF %lu.%lu; export it as glTF 2.0", major, minor);
    if (least.value && parse_version(least, &major, &minor) &&
        (major > 2 || (major == 2 && minor > 0)))
        field_fail(least, "the file needs a reader of glTF %lu.%lu; export it as glTF 2.0", major,
                   minor);
}

// Those that are read, then those that leave every triangle as it is. A final _ starts a family.
static bool is_acceptable(const char *extension) {
    static const char *const names[] = {
        "KHR_mesh_quantization",
        "KHR_draco_mesh_compression",
        "EXT_meshopt_compression",
        "KHR_meshopt_compression",
        "EXT_mesh_gpu_instancing",

        "KHR_materials_",
        "EXT_materials_",
        "ADOBE_materials_",
        "NV_materials_",
        "VRMC_materials_",
        "KHR_texture_",
        "EXT_texture_",
        "MSFT_texture_",
        "MSFT_packing_",
        "KHR_lights_",
        "EXT_lights_",
        "KHR_techniques_webgl",
        "KHR_blend",
        "KHR_node_visibility",
        "KHR_animation_pointer",
        "KHR_xmp",
        "KHR_xmp_json_ld",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(extension, names[i], length) == 0 &&
            (names[i][length - 1] == '_' || !extension[length]))
            return true;
    }
    return false;
}

static void check_extensions(field required) {
    for (size_t i = 0; i < field_count(required); i++) {
        const char *name = field_text(field_at(required, i), "");
        if (!is_acceptable(name))
            field_fail(field_at(required, i),
                       "the file requires the extension %.80s, which is not supported; export it "
                       "without",
                       name);
    }
}

// Unchecked, since a flaw in an image is no reason to refuse the geometry.
static void list_resources(field root, const char *key, string_list *resources) {
    const json_t *list = json_object_get(root.value, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(list, i), "uri"));
        if (!uri || buffers_is_data_uri(uri))
            continue;
        if (string_list_add(resources, "%s", uri))
            path_unescape(resources->items[resources->count - 1]);
        else
            field_fail(root, OUT_OF_MEMORY);
    }
}

bool gltf_read(const model_input *input, model *result, failure *error) {
    blob json, binary;
    if (!container_split(input->file.path, input->contents, &json, &binary, error))
        return false;
    document file;
    if (document_open(&file, input->file.path, json, JSON_ALLOW_NUL, error)) {
        field root = document_root(&file);
        check_version(root);
        check_extensions(field_get(root, "extensionsRequired"));
        buffers data;
        if (buffers_open(&data, root, input->file, binary))
            nodes_read(root, &data, input->max_triangles, result);
        buffers_close(&data);
        list_resources(root, "buffers", &result->resources);
        list_resources(root, "images", &result->resources);
    }
    document_close(&file);
    return !file.failed;
}
