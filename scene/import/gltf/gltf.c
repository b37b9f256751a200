#include "scene/import/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

#include "scene/import/gltf/glb.h"
#include "scene/import/gltf/nodes.h"
#include "scene/import/gltf/resources.h"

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

bool gltf_read(const model_input *input, model *result, failure *error) {
    blob json, binary;
    if (!container_split(input->file.path, input->contents, &json, &binary, error))
        return false;
    document file;
    if (document_open(&file, input->file.path, json, DOCUMENT_EXPORTED, error)) {
        field root = document_root(&file);
        check_version(root);
        check_extensions(field_get(root, "extensionsRequired"));
        buffers data;
        if (buffers_open(&data, root, input->file, binary) &&
            nodes_read(root, &data, input->max_triangles, result))
            resources_list(root, &data, result);
        buffers_close(&data);
    }
    document_close(&file);
    return !file.failed;
}
