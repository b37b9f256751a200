#include "proto/packed/avatar_delta.h"

#include "collision/hand/tracking/skeleton.h"
#include "proto/packed/packed_quat.h"

#define POSITION_UNIT 0.001F
#define ROTATION_SCALE 512.0F
#define SHAPE_UNIT 0.002F
#define MOST_POSITION 1e8F // Units: 100 km, beyond any scene.
#define MOST_SHAPE 255.0F

// Orders of the codes in a keyframe.
enum { VALUE_ORDER = 9, CHANGE_ORDER = 1, SHAPE_ORDER = 4 };

// ---- Tracks. Sums wrap around, so that no bytes can make a decoder overflow.

static int32_t sum(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static int32_t expected_change(const delta_track *track, int i) {
    return (int32_t)((int64_t)track->change[i] * 3 / 4);
}

// What moved fast is harder to foresee, and gets longer codes.
static unsigned order_of(const delta_track *track, int size) {
    uint64_t speed = 0;
    for (int i = 0; i < size; i++)
        speed += (uint64_t)(track->change[i] < 0 ? -(int64_t)track->change[i] : track->change[i]);
    unsigned order = 63 - (unsigned)__builtin_clzll(speed / 8 + 1);
    return order < 8 ? order : 8;
}

static void put_track(bit_writer *to, delta_track *track, const int32_t *value, int size) {
    unsigned order = order_of(track, size);
    int32_t residual[4];
    bool any = false;
    for (int i = 0; i < size; i++) {
        int32_t change = value[i] - track->value[i];
        residual[i] = change - expected_change(track, i);
        any |= residual[i] != 0;
        track->change[i] = change;
        track->value[i] = value[i];
    }
    bits_put(to, any, 1);
    for (int i = 0; any && i < size; i++)
        bits_put_signed(to, residual[i], order);
}

static void get_track(bit_reader *from, delta_track *track, int size) {
    unsigned order = order_of(track, size);
    bool any = bits_get(from, 1);
    for (int i = 0; i < size; i++) {
        track->change[i] = sum(expected_change(track, i), any ? bits_get_signed(from, order) : 0);
        track->value[i] = sum(track->value[i], track->change[i]);
    }
}

static void put_whole_track(bit_writer *to, const delta_track *track, int size) {
    for (int i = 0; i < size; i++) {
        bits_put_signed(to, track->value[i], VALUE_ORDER);
        bits_put_signed(to, track->change[i], CHANGE_ORDER);
    }
}

static void get_whole_track(bit_reader *from, delta_track *track, int size) {
    for (int i = 0; i < size; i++) {
        track->value[i] = bits_get_signed(from, VALUE_ORDER);
        track->change[i] = bits_get_signed(from, CHANGE_ORDER);
    }
}

static void round_position(vec3 point, int32_t parts[3]) {
    parts[0] = bits_round(point.x * (1 / POSITION_UNIT), MOST_POSITION);
    parts[1] = bits_round(point.y * (1 / POSITION_UNIT), MOST_POSITION);
    parts[2] = bits_round(point.z * (1 / POSITION_UNIT), MOST_POSITION);
}

static vec3 position_of(const int32_t parts[3]) {
    return vec_scale((vec3){(float)parts[0], (float)parts[1], (float)parts[2]}, POSITION_UNIT);
}

// Of a rotation's two quaternions, the one nearer to the track's.
static void round_rotation(quat q, const delta_track *track, int32_t parts[4]) {
    packed_quat_round(q, ROTATION_SCALE, parts);
    int32_t agreement = 0;
    for (int i = 0; i < 4; i++)
        agreement += parts[i] * track->value[i];
    for (int i = 0; agreement < 0 && i < 4; i++)
        parts[i] = -parts[i];
}

// ---- Hands

// A rotation as a matrix, which for 24 points is quicker.
typedef struct {
    vec3 origin, axes[3];
} wrist_frame;

static wrist_frame frame_of(const delta_hand *hand, float scale) {
    quat rotation = packed_quat_of(hand->rotation.value);
    return (wrist_frame){position_of(hand->position.value),
                         {quat_rotate(rotation, (vec3){scale, 0, 0}),
                          quat_rotate(rotation, (vec3){0, scale, 0}),
                          quat_rotate(rotation, (vec3){0, 0, scale})}};
}

// In the rounded frame of the wrist, so that the wrist's own error is made good.
static vec3 in_shape_units(const wrist_frame *frame, vec3 point) {
    vec3 offset = vec_sub(point, frame->origin);
    return (vec3){vec_dot(offset, frame->axes[0]), vec_dot(offset, frame->axes[1]),
                  vec_dot(offset, frame->axes[2])};
}

// A joint is expected to move as the one before it in its finger did.
static void put_finger(bit_writer *to, delta_hand *hand, const wrist_frame *frame,
                       const vec3 *joints, int finger) {
    const float slack = AVATAR_DELTA_JOINT_ERROR / SHAPE_UNIT - 0.01F;
    int32_t residuals[5][3];
    int32_t moved[3] = {0, 0, 0};
    unsigned corrected = 0;
    int count = 0;
    for (int joint = skeleton_root(finger); joint <= skeleton_tip(finger); joint++, count++) {
        int16_t *shape = hand->shape[joint];
        vec3 expected = {(float)(shape[0] + moved[0]), (float)(shape[1] + moved[1]),
                         (float)(shape[2] + moved[2])};
        vec3 local = in_shape_units(frame, joints[joint]);
        const float wanted[3] = {local.x, local.y, local.z};
        bool off = vec_length2(vec_sub(local, expected)) > slack * slack;
        corrected |= (unsigned)off << count;
        for (int axis = 0; axis < 3; axis++) {
            residuals[count][axis] =
                off ? bits_round(wanted[axis], MOST_SHAPE) - shape[axis] - moved[axis] : 0;
            moved[axis] += residuals[count][axis];
            shape[axis] = (int16_t)(shape[axis] + moved[axis]);
        }
    }
    bits_put(to, corrected != 0, 1);
    for (int i = 0; corrected && i < count; i++) {
        bits_put(to, corrected >> i & 1, 1);
        for (int axis = 0; axis < 3 && (corrected >> i & 1); axis++)
            bits_put_signed(to, residuals[i][axis], 0);
    }
}

static void get_finger(bit_reader *from, delta_hand *hand, int finger) {
    if (!bits_get(from, 1))
        return;
    int32_t moved[3] = {0, 0, 0};
    for (int joint = skeleton_root(finger); joint <= skeleton_tip(finger); joint++) {
        bool off = bits_get(from, 1);
        for (int axis = 0; axis < 3; axis++) {
            moved[axis] = sum(moved[axis], off ? bits_get_signed(from, 0) : 0);
            hand->shape[joint][axis] = (int16_t)sum(hand->shape[joint][axis], moved[axis]);
        }
    }
}

static void put_contacts(bit_writer *to, const delta_hand *hand) {
    bits_put(to, hand->touching != 0, 1);
    if (hand->touching)
        bits_put(to, hand->touching, HAND_JOINTS);
    bits_put_whole(to, hand->holding, 0);
}

static void get_contacts(bit_reader *from, delta_hand *hand) {
    hand->touching = bits_get(from, 1) ? bits_get(from, HAND_JOINTS) : 0;
    hand->holding = bits_get_whole(from, 0);
}

static void put_whole_hand(bit_writer *to, const delta_hand *hand) {
    put_contacts(to, hand);
    put_whole_track(to, &hand->position, 3);
    put_whole_track(to, &hand->rotation, 4);
    for (int joint = 1; joint < HAND_JOINTS; joint++)
        for (int axis = 0; axis < 3; axis++)
            bits_put_signed(to,
                            hand->shape[joint][axis] - hand->shape[skeleton_parent(joint)][axis],
                            SHAPE_ORDER);
}

static void get_whole_hand(bit_reader *from, delta_hand *hand) {
    *hand = (delta_hand){.tracked = true};
    get_contacts(from, hand);
    get_whole_track(from, &hand->position, 3);
    get_whole_track(from, &hand->rotation, 4);
    for (int joint = 1; joint < HAND_JOINTS; joint++)
        for (int axis = 0; axis < 3; axis++)
            hand->shape[joint][axis] = (int16_t)sum(hand->shape[skeleton_parent(joint)][axis],
                                                    bits_get_signed(from, SHAPE_ORDER));
}

static void start_hand(delta_hand *hand, const hand_view *view) {
    *hand = (delta_hand){.tracked = true, .touching = view->touching, .holding = view->holding};
    round_position(view->joints[0], hand->position.value);
    packed_quat_round(view->wrist.rotation, ROTATION_SCALE, hand->rotation.value);
    wrist_frame frame = frame_of(hand, 1 / SHAPE_UNIT);
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        vec3 local = in_shape_units(&frame, view->joints[joint]);
        hand->shape[joint][0] = (int16_t)bits_round(local.x, MOST_SHAPE);
        hand->shape[joint][1] = (int16_t)bits_round(local.y, MOST_SHAPE);
        hand->shape[joint][2] = (int16_t)bits_round(local.z, MOST_SHAPE);
    }
}

static void advance_hand(bit_writer *to, delta_hand *hand, const hand_view *view) {
    bool continues = hand->tracked;
    hand->tracked = view->tracked;
    bits_put(to, view->tracked, 1);
    if (!view->tracked)
        return;
    if (!continues) {
        start_hand(hand, view);
        put_whole_hand(to, hand);
        return;
    }
    bool changed = hand->touching != view->touching || hand->holding != view->holding;
    hand->touching = view->touching;
    hand->holding = view->holding;
    bits_put(to, changed, 1);
    if (changed)
        put_contacts(to, hand);
    int32_t parts[4];
    round_position(view->joints[0], parts);
    put_track(to, &hand->position, parts, 3);
    round_rotation(view->wrist.rotation, &hand->rotation, parts);
    put_track(to, &hand->rotation, parts, 4);
    wrist_frame frame = frame_of(hand, 1 / SHAPE_UNIT);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        put_finger(to, hand, &frame, view->joints, finger);
}

static void read_hand(bit_reader *from, delta_hand *hand, bool continues) {
    hand->tracked = bits_get(from, 1);
    if (!hand->tracked)
        return;
    if (!continues) {
        get_whole_hand(from, hand);
        return;
    }
    if (bits_get(from, 1))
        get_contacts(from, hand);
    get_track(from, &hand->position, 3);
    get_track(from, &hand->rotation, 4);
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        get_finger(from, hand, finger);
}

// In one register, which a receiver of a crowd's joints gains much by.
typedef float wide_vec __attribute__((vector_size(16)));

static wide_vec widen(vec3 a) {
    return (wide_vec){a.x, a.y, a.z, 0};
}

static void show_hand(const delta_hand *hand, hand_view *view) {
    view->tracked = hand->tracked;
    view->touching = hand->tracked ? hand->touching : 0;
    view->holding = hand->tracked ? hand->holding : 0;
    if (!hand->tracked)
        return;
    wrist_frame frame = frame_of(hand, SHAPE_UNIT);
    view->wrist = (pose){frame.origin, packed_quat_of(hand->rotation.value)};
    wide_vec origin = widen(frame.origin);
    wide_vec x = widen(frame.axes[0]);
    wide_vec y = widen(frame.axes[1]);
    wide_vec z = widen(frame.axes[2]);
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        const int16_t *shape = hand->shape[joint];
        wide_vec at = origin + (x * (float)shape[0] + y * (float)shape[1] + z * (float)shape[2]);
        view->joints[joint] = (vec3){at[0], at[1], at[2]};
    }
}

// ---- The avatar

void avatar_delta_advance(delta_baseline *baseline, const avatar_view *view, byte_buffer *out) {
    bit_writer to = bits_begin(out, AVATAR_DELTA_MOST_BYTES);
    int32_t parts[4];
    round_position(view->head.position, parts);
    put_track(&to, &baseline->position, parts, 3);
    round_rotation(view->head.rotation, &baseline->rotation, parts);
    put_track(&to, &baseline->rotation, parts, 4);
    round_position(view->feet, parts);
    parts[0] -= baseline->position.value[0];
    parts[2] -= baseline->position.value[2];
    put_track(&to, &baseline->feet, parts, 3);
    for (int side = 0; side < HAND_SIDES; side++)
        advance_hand(&to, &baseline->hands[side], &view->hands[side]);
    bits_end(&to);
}

void avatar_delta_read(delta_baseline *baseline, bit_reader *from) {
    get_track(from, &baseline->position, 3);
    get_track(from, &baseline->rotation, 4);
    get_track(from, &baseline->feet, 3);
    for (delta_hand *hand = baseline->hands; hand < baseline->hands + HAND_SIDES; hand++)
        read_hand(from, hand, hand->tracked);
    bits_align(from);
}

void avatar_delta_write_keyframe(const delta_baseline *baseline, byte_buffer *out) {
    bit_writer to = bits_begin(out, AVATAR_DELTA_MOST_BYTES);
    put_whole_track(&to, &baseline->position, 3);
    put_whole_track(&to, &baseline->rotation, 4);
    put_whole_track(&to, &baseline->feet, 3);
    for (const delta_hand *hand = baseline->hands; hand < baseline->hands + HAND_SIDES; hand++) {
        bits_put(&to, hand->tracked, 1);
        if (hand->tracked)
            put_whole_hand(&to, hand);
    }
    bits_end(&to);
}

void avatar_delta_read_keyframe(delta_baseline *baseline, bit_reader *from) {
    get_whole_track(from, &baseline->position, 3);
    get_whole_track(from, &baseline->rotation, 4);
    get_whole_track(from, &baseline->feet, 3);
    for (int side = 0; side < HAND_SIDES; side++)
        read_hand(from, &baseline->hands[side], false);
    bits_align(from);
}

void avatar_delta_show(const delta_baseline *baseline, avatar_view *view) {
    view->head =
        (pose){position_of(baseline->position.value), packed_quat_of(baseline->rotation.value)};
    view->feet = vec_add(position_of(baseline->feet.value), vec_level(view->head.position));
    for (int side = 0; side < HAND_SIDES; side++)
        show_hand(&baseline->hands[side], &view->hands[side]);
}
