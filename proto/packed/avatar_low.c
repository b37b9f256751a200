#include "proto/packed/avatar_low.h"

#include "proto/packed/packed_quat.h"

#define UNIT 0.008F
#define MOST_UNITS 1.6e7F
enum { MOST_BYTES = 128, HEAD_ORDER = 10, LIMB_ORDER = 6, ROTATION_BITS = 7 };

// Returns the offset as it will be read.
static vec3 put_offset(bit_writer *to, vec3 offset, unsigned order) {
    float parts[3] = {offset.x, offset.y, offset.z};
    for (int axis = 0; axis < 3; axis++) {
        int32_t units = bits_round(parts[axis] / UNIT, MOST_UNITS);
        bits_put_signed(to, units, order);
        parts[axis] = (float)units * UNIT;
    }
    return (vec3){parts[0], parts[1], parts[2]};
}

static vec3 get_offset(bit_reader *from, unsigned order) {
    vec3 units;
    units.x = (float)bits_get_signed(from, order);
    units.y = (float)bits_get_signed(from, order);
    units.z = (float)bits_get_signed(from, order);
    return vec_scale(units, UNIT);
}

void avatar_low_write(const avatar_view *view, byte_buffer *out) {
    bit_writer to = bits_begin(out, MOST_BYTES);
    vec3 head = put_offset(&to, view->head.position, HEAD_ORDER);
    packed_quat_put(&to, view->head.rotation, ROTATION_BITS);
    put_offset(&to, vec_sub(view->feet, head), LIMB_ORDER);
    for (const hand_view *hand = view->hands; hand < view->hands + HAND_SIDES; hand++) {
        bits_put(&to, hand->tracked, 1);
        if (!hand->tracked)
            continue;
        bits_put_whole(&to, hand->holding, 0);
        put_offset(&to, vec_sub(hand->wrist.position, head), LIMB_ORDER);
        packed_quat_put(&to, hand->wrist.rotation, ROTATION_BITS);
    }
    bits_end(&to);
}

void avatar_low_read(avatar_view *view, bit_reader *from) {
    view->head.position = get_offset(from, HEAD_ORDER);
    view->head.rotation = packed_quat_get(from, ROTATION_BITS);
    view->feet = vec_add(view->head.position, get_offset(from, LIMB_ORDER));
    for (hand_view *hand = view->hands; hand < view->hands + HAND_SIDES; hand++) {
        hand->tracked = bits_get(from, 1);
        hand->touching = 0;
        hand->holding = hand->tracked ? bits_get_whole(from, 0) : 0;
        if (!hand->tracked)
            continue;
        hand->wrist.position = vec_add(view->head.position, get_offset(from, LIMB_ORDER));
        hand->wrist.rotation = packed_quat_get(from, ROTATION_BITS);
    }
    bits_align(from);
}
