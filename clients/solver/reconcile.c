#include "clients/solver/reconcile.h"

#include "collision/serialize.h"

bool verdict_object_agrees(const object_state *predicted, const object_view *told) {
    return pose_equal(predicted->pose, told->pose) && predicted->holder == told->holder &&
           (!told->holder || predicted->hands == told->hands) &&
           (!told->jointed || predicted->value == told->value);
}

bool verdict_rig_agrees(const user_state *predicted, const packed_receiver *receiver) {
    const rig *placed = &predicted->rig;
    const rig_view *told = &receiver->rig;
    const exact_view *exact = &receiver->exact;
    return vec_equal(placed->frame.position, told->origin) && placed->yaw == told->yaw &&
           placed->epoch == told->epoch && placed->fade == told->fade &&
           placed->body.grounded == told->grounded && vec_equal(placed->body.feet, exact->feet) &&
           placed->body.height == exact->height && placed->body.fall_speed == exact->fall_speed &&
           pose_equal(placed->head, exact->head);
}

static bool same_form(const exact_hand *a, const exact_hand *b) {
    bool same = pose_equal(a->palm, b->palm);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        same &= vec_equal(a->shape[joint], b->shape[joint]);
    return same;
}

bool verdict_hands_agree(const draft *predicted, const packed_receiver *receiver,
                         const proto_avatar *told) {
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *used = &predicted->user.hands[side];
        const exact_hand *exact = &receiver->exact.hands[side];
        const proto_hand *seen = &told->hands[side];
        // The server stops showing a silent user's empty hand, and leaves it as it is.
        if (seen->detail == DETAIL_UNTRACKED && !used->holding)
            continue;
        exact_hand own;
        hand_show_exact(used, predicted->user.ghost, &own);
        if (used->tracked != (seen->detail != DETAIL_UNTRACKED) || own.stopped != exact->stopped ||
            (own.stopped && !same_form(&own, exact)))
            return false;
        if (used->tracked && (used->proxy.touching != seen->touching ||
                              object_id_of(predicted->all, used->holding) != seen->holding))
            return false;
    }
    return true;
}

// FNV-1a.
uint32_t verdict_hash(const user_state *user) {
    uint8_t bytes[TRANSFER_MOST_BYTES];
    transfer to = transfer_writing(bytes, sizeof bytes);
    transfer_user(&to, (user_state *)user);
    uint32_t hash = 0x811C9DC5U;
    for (size_t i = 0; i < to.at; i++)
        hash = (hash ^ bytes[i]) * 0x01000193U;
    return hash;
}
