#include "tests/bench/stroke.h"

#include <math.h>
#include <string.h>

#include "collision/geometry/tolerance.h"
#include "tests/audit/must.h"
#include "tests/bench/peer.h"
#include "tests/grasps/recording.h"

#define LONGEST_SECONDS 4.0F // Of each recording.
#define DROP 0.5F            // The hand is lowered from this far over the table.
#define FASTEST_FALL 0.3F    // Metres a second, where it slips off an edge.
#define EYES ((vec3){0, 1.6F, 0})

static hand_input in_own_frame(hand_input seen) {
    pose palm = skeleton_frame(seen.joints);
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        seen.joints[joint] = pose_unapply(palm, seen.joints[joint]);
        seen.radii[joint] = seen.has_radii ? seen.radii[joint] : skeleton_radius(joint);
    }
    return seen;
}

static bool read_shapes(const char *data, const char *name, list *shapes, failure *error) {
    list frames;
    if (!recording_read(data, name, &frames, error))
        return false;
    *shapes = LIST_OF(hand_input);
    float due = NAN;
    for (size_t i = 0; i < frames.count; i++) {
        const recorded_frame *frame = (const recorded_frame *)frames.items + i;
        if (frame->hands[HAND_RIGHT].source != HAND_BARE || frame->time < due ||
            (float)shapes->count * STEP_SECONDS >= LONGEST_SECONDS)
            continue;
        // No frame is used twice, so the fingers move at every step.
        *(hand_input *)must(list_add(shapes, 1)) = in_own_frame(frame->hands[HAND_RIGHT]);
        due = fmaxf(due, frame->time - STEP_SECONDS) + STEP_SECONDS;
    }
    list_free(&frames);
    return shapes->count > 0 || failure_set(error, "%s has no right hand", name);
}

bool stroke_data_load(stroke_data *recorded, const char *data, failure *error) {
    static const char *const NAMES[STROKE_RECORDINGS] = {"quest_iwer_capture",
                                                         "leap_grab",
                                                         "leap_pinch",
                                                         "leap_wave",
                                                         "leap_rollAndPitchWithEntry",
                                                         "leap_finger-tap-54fps"};
    *recorded = (stroke_data){0};
    bool going = test_objects_load(&recorded->test_objects, data, error);
    for (int i = 0; going && i < STROKE_RECORDINGS; i++)
        going = read_shapes(data, NAMES[i], &recorded->shapes[i], error);
    if (!going)
        stroke_data_free(recorded);
    return going;
}

void stroke_data_free(stroke_data *recorded) {
    test_objects_free(&recorded->test_objects);
    for (int i = 0; i < STROKE_RECORDINGS; i++)
        list_free(&recorded->shapes[i]);
}

static collision_world collision_of(stroke *stroke) {
    return (collision_world){
        .baked = stroke->tested->loaded->baked, .objects = &stroke->object, .object_count = 1};
}

// The palm faces down and swings from side to side, while the middle of the fingers draws a figure
// over the object. The result is in the object's frame, high above it.
static hand_input hover(hand_input shape, vec3 half, float phase) {
    vec3 middle = {0, 0, 0};
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
        middle = vec_mad(middle, shape.joints[skeleton_tip(finger) - 1], 0.25F);
    vec3 over = {(half.x / 2 + 0.01F) * sinf(3 * phase), DROP,
                 (half.z / 2 + 0.01F) * sinf(2.3F * phase)};
    pose palm = {over, quat_about((vec3){0, 1, 0}, 0.5F * sinf(1.7F * phase))};
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        shape.joints[joint] = pose_apply(palm, vec_sub(shape.joints[joint], middle));
    return shape;
}

// How far a hand can be lowered before it touches the object, or else the table.
static float room_below(const mesh_bvh *mesh, const hand_input *held) {
    float on_object = INFINITY;
    float on_table = INFINITY;
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule from = {held->joints[skeleton_parent(link)], held->joints[link], held->radii[link]};
        mesh_hit hit;
        if (bvh_sweep(mesh, from, vec_raise(from.a, -DROP), vec_raise(from.b, -DROP), FINE_SKIN,
                      &hit))
            on_object = min_f(on_object, hit.t * DROP);
        on_table = min_f(on_table, from.b.y - from.radius);
    }
    return isfinite(on_object) ? on_object : on_table;
}

static void add_input(stroke *stroke, hand_input held, float drop) {
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        held.joints[joint] = vec_add(held.joints[joint], vec_raise(TEST_OBJECT_PLACE, -drop));
    *(user_input *)must(list_add(&stroke->inputs, 1)) =
        (user_input){.dt = STEP_SECONDS, .head = {EYES, QUAT_IDENTITY}, .hands[HAND_RIGHT] = held};
}

void stroke_plan(stroke *pass, const test_object *object, const list *shapes, stroke_style style) {
    const source_object *source = object->loaded->description.objects;
    *pass = (stroke){
        .tested = object, .object = {.solid = true, .locked = true}, .inputs = LIST_OF(user_input)};
    collision_world collision = collision_of(pass);
    object_move(&collision, 1,
                scene_pose(object->loaded, source->placement.position, source->placement.rotation));
    mesh_bvh mesh = object_bvh(&collision, 1);
    float drop = INFINITY;
    for (size_t step = 0; step < shapes->count; step++) {
        hand_input held =
            hover(((const hand_input *)shapes->items)[step], baked_shape(collision.baked, 0)->half,
                  style.pace * (float)step * STEP_SECONDS);
        drop = min_f(room_below(&mesh, &held) + style.depth, drop + FASTEST_FALL * STEP_SECONDS);
        for (int left = STROKE_LEAD_IN; step == 0 && left > 0; left--)
            add_input(pass, held, drop - 0.005F * (float)left);
        add_input(pass, held, drop);
    }
}

void stroke_free(stroke *stroke) {
    list_free(&stroke->inputs);
}

void stroke_begin(void *context) {
    stroke *stroke = context;
    collision_world collision = collision_of(stroke);
    bench_user_start(&stroke->user, &collision);
    for (const user_input *input = stroke->inputs.items; input < stroke_inputs(stroke); input++)
        bench_user_step(&stroke->user, input);
}

void stroke_play(void *context) {
    stroke *stroke = context;
    for (size_t step = 0; step < stroke_steps(stroke); step++)
        bench_user_step(&stroke->user, stroke_inputs(stroke) + step);
}

capsule stroke_tracked_link(const stroke *stroke, const user_input *input, int link) {
    const hand_input *held = &input->hands[HAND_RIGHT];
    vec3 origin = stroke->user.state.rig.frame.position; // The rig does not turn.
    return (capsule){vec_add(origin, held->joints[skeleton_parent(link)]),
                     vec_add(origin, held->joints[link]), held->radii[link]};
}

bool stroke_is_wanted(const test_object *object, const char *only) {
    return strncmp(object->name, "ycb_", strlen("ycb_")) == 0 && strstr(object->name, only);
}
