#include "clients/solver/reconcile.h"

#include "collision/serialize.h"

bool reconcile_object_agrees(const object_state *predicted, const object_view *received) {
    // A part's pose follows from its parent's, which is judged by itself.
    return (predicted->parent || pose_equal(predicted->pose, received->pose)) &&
           predicted->holder == received->holder &&
           (!received->holder || predicted->hands == received->hands) &&
           (!received->jointed || predicted->value == received->value);
}

bool reconcile_rig_agrees(const user_state *predicted, const packed_receiver *receiver) {
    const rig *rig = &predicted->rig;
    const rig_view *received = &receiver->rig;
    const exact_view *exact = &receiver->exact;
    return vec_equal(rig->frame.position, received->origin) && rig->yaw == received->yaw &&
           rig->epoch == received->epoch && rig->fade == received->fade &&
           (rig->climb.mode != CLIMB_NONE) == received->climbing &&
           rig->body.grounded == received->grounded && vec_equal(rig->body.feet, exact->feet) &&
           rig->body.height == exact->height && rig->body.fall_speed == exact->fall_speed &&
           pose_equal(rig->head, exact->head);
}

static bool same_form(const exact_hand *a, const exact_hand *b) {
    bool same = pose_equal(a->palm, b->palm);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        same &= vec_equal(a->shape[joint], b->shape[joint]);
    return same;
}

bool reconcile_hands_agree(const predicted_state *predicted, const packed_receiver *receiver,
                           const proto_avatar *received) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *hand = &predicted->user.hands[side];
        const exact_hand *exact = &receiver->exact.hands[side];
        const proto_hand *seen = &received->hands[side];
        // The server stops showing a silent user's empty hand, and leaves it as it is.
        if (seen->detail == DETAIL_UNTRACKED && !hand->holding)
            continue;
        exact_hand own;
        hand_show_exact(hand, predicted->user.ghost, &own);
        if (hand->tracked != (seen->detail != DETAIL_UNTRACKED) || own.stopped != exact->stopped ||
            (own.stopped && !same_form(&own, exact)))
            return false;
        if (hand->tracked && (hand->proxy.touching != seen->touching ||
                              object_id_of(&predicted->collision, hand->holding) != seen->holding))
            return false;
    }
    return true;
}

// FNV-1a.
uint32_t reconcile_hash(const user_state *user) {
    uint8_t bytes[SERIALIZE_MOST_BYTES];
    serial_stream stream = serial_writing(bytes, sizeof bytes);
    serialize_user(&stream, (user_state *)user);
    uint32_t hash = 0x811C9DC5U;
    for (size_t i = 0; i < stream.at; i++)
        hash = (hash ^ bytes[i]) * 0x01000193U;
    return hash;
}
