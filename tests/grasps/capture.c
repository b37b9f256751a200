#include "tests/grasps/capture.h"

#include <glob.h>
#include <jansson.h>
#include <limits.h>
#include <string.h>

#include "collision/geometry/mesh_bvh.h"
#include "scene/import/import.h"
#include "tests/audit/must.h"
#include "tests/grasps/recording.h"

#define FARTHEST_GAP 0.03F

static float number_of(const json_t *object, const char *key) {
    return (float)json_number_value(json_object_get(object, key));
}

static float second_gap(const test_object *tested, pose object, const vec3 joints[HAND_JOINTS]) {
    float nearest = FARTHEST_GAP;
    float second = FARTHEST_GAP;
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        float gap = second;
        for (int link = skeleton_tip(finger); link > skeleton_tip(finger) - 3; link--) {
            capsule bone = capsule_in(object, (capsule){joints[link - 1], joints[link], 0});
            float radius = skeleton_radius(link);
            gap = test_object_gap(tested, bone.a, bone.b, gap + radius) - radius;
        }
        second = max_f(gap, nearest);
        nearest = min_f(gap, nearest);
    }
    return second;
}

static void read_frame(capture *capture, const json_t *given) {
    captured_frame *frame = must(list_add(&capture->frames, 1));
    const json_t *object = json_object_get(given, "object");
    frame->object = (pose){recording_point(object, 0), recording_rotation(object, 3)};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const json_t *joints = json_object_get(given, side == HAND_LEFT ? "left" : "right");
        for (size_t joint = 0; joint < HAND_JOINTS; joint++)
            frame->joints[side][joint] = recording_point(joints, 3 * joint);
        frame->gaps[side] =
            second_gap(&(test_object){.mesh = capture->mesh}, frame->object, frame->joints[side]);
    }
}

static bool read_lift(capture *capture, const json_t *given, const source_mesh *mesh,
                      failure *error) {
    captured_lift *lift = must(list_add(&capture->lifts, 1));
    *lift = (captured_lift){.still_from = number_of(given, "still_from") / capture->rate,
                            .rest = number_of(given, "rest") / capture->rate,
                            .up = number_of(given, "up") / capture->rate,
                            .down = number_of(given, "down") / capture->rate,
                            .tested = {.mesh = capture->mesh}};
    pose lying = capture_at(capture, lift->rest).object;
    vec3 under = pose_apply(lying, capture->middle);
    under.y = number_of(given, "table");
    lift->shift = vec_sub(TEST_OBJECT_PLACE, under);
    lying.position = vec_add(lying.position, lift->shift);
    return test_object_set_table(&lift->tested, mesh, lying, error);
}

static vec3 scale_mesh(source_mesh *mesh, double scale) {
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double *at = mesh->vertices[i];
        for (int axis = 0; axis < 3; axis++)
            at[axis] *= scale;
        extent = region_with(extent, (vec3){(float)at[0], (float)at[1], (float)at[2]});
    }
    return vec_lerp(extent.low, extent.high, 0.5F);
}

static bool read_document(capture *capture, const json_t *document, const char *data,
                          failure *error) {
    const json_t *frames = json_object_get(document, "frames");
    const json_t *lifts = json_object_get(document, "lifts");
    const char *mesh = json_string_value(json_object_get(document, "mesh"));
    capture->rate = number_of(document, "rate");
    if (!mesh || json_array_size(frames) < 2 || !(capture->rate > 0))
        return failure_set(error, "lifts/%s.json lacks a mesh, a rate or frames", capture->name);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lifts/%s", data, mesh);
    scene_description description;
    if (!import_scene(path, NULL, &description, error))
        return false;
    capture->middle = scale_mesh(&description.geometry, number_of(document, "scale"));
    capture->mesh = solid_build(&description, (double[3]){0}, true);
    for (size_t i = 0; i < json_array_size(frames); i++)
        read_frame(capture, json_array_get(frames, i));
    bool going = true;
    for (size_t i = 0; going && i < json_array_size(lifts); i++)
        going = read_lift(capture, json_array_get(lifts, i), &description.geometry, error);
    description_free(&description);
    return going;
}

bool captures_load(list *captures, const char *data, failure *error) {
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/lifts/*.json", data);
    *captures = LIST_OF(capture);
    glob_t found;
    bool going =
        glob(pattern, 0, NULL, &found) == 0 || failure_set(error, "nothing matches %s", pattern);
    for (size_t i = 0; going && i < found.gl_pathc; i++) {
        capture *added = must(list_add(captures, 1));
        *added = (capture){.frames = LIST_OF(captured_frame), .lifts = LIST_OF(captured_lift)};
        const char *name = strrchr(found.gl_pathv[i], '/') + 1;
        snprintf(added->name, sizeof added->name, "%.*s", (int)strcspn(name, "."), name);
        json_t *document = json_load_file(found.gl_pathv[i], 0, NULL);
        going = read_document(added, document, data, error);
        json_decref(document);
    }
    globfree(&found);
    return going;
}

void captures_free(list *captures) {
    for (size_t i = 0; i < captures->count; i++) {
        capture *recorded = (capture *)captures->items + i;
        for (size_t k = 0; k < recorded->lifts.count; k++)
            scene_free(((captured_lift *)recorded->lifts.items)[k].tested.loaded);
        solid_free(&recorded->mesh);
        list_free(&recorded->frames);
        list_free(&recorded->lifts);
    }
    list_free(captures);
}

captured_frame capture_at(const capture *capture, float time) {
    float last = (float)(capture->frames.count - 1);
    float place = clamp_f(time * capture->rate, 0, last);
    size_t index = (size_t)min_f(place, last - 1);
    const captured_frame *from = (const captured_frame *)capture->frames.items + index;
    float share = place - (float)index;
    captured_frame frame = {
        .object = {vec_lerp(from->object.position, from[1].object.position, share),
                   quat_blend(from->object.rotation, from[1].object.rotation, share)}};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        frame.gaps[side] = from->gaps[side] + (from[1].gaps[side] - from->gaps[side]) * share;
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            frame.joints[side][joint] =
                vec_lerp(from->joints[side][joint], from[1].joints[side][joint], share);
    }
    return frame;
}
