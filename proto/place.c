#include "proto/place.h"

void place_point(double out[3], vec3 point, const double origin[3]) {
    out[0] = origin[0] + point.x;
    out[1] = origin[1] + point.y;
    out[2] = origin[2] + point.z;
}

static void place_pose(double out[PROTO_POSE], pose local, const double origin[3]) {
    place_point(out, local.position, origin);
    out[3] = local.rotation.x;
    out[4] = local.rotation.y;
    out[5] = local.rotation.z;
    out[6] = local.rotation.w;
}

void place_avatar(proto_avatar *out, const avatar_view *view, hand_detail detail,
                  const double origin[3]) {
    place_pose(out->head, view->head, origin);
    place_point(out->feet, view->feet, origin);
    for (int side = 0; side < HAND_SIDES; side++) {
        const hand_view *hand = &view->hands[side];
        proto_hand *placed = &out->hands[side];
        placed->detail = hand->tracked ? detail : DETAIL_UNTRACKED;
        placed->touching = hand->tracked ? hand->touching : 0;
        placed->holding = hand->tracked ? hand->holding : 0;
        placed->rounded = false;
        if (placed->detail == DETAIL_WRIST)
            place_pose(placed->wrist, hand->wrist, origin);
        for (size_t joint = 0; placed->detail == DETAIL_JOINTS && joint < HAND_JOINTS; joint++)
            place_point(&placed->joints[3 * joint], hand->joints[joint], origin);
    }
}

proto_rig place_rig(const rig_view *view, const double origin[3]) {
    proto_rig rig = {.seq = view->seq,
                     .epoch = view->epoch,
                     .yaw = view->yaw,
                     .fade = view->fade,
                     .grounded = view->grounded,
                     .bump = view->bump};
    place_point(rig.origin, view->origin, origin);
    return rig;
}

proto_object place_object(object_id id, const object_view *view, const char *socket,
                          const double origin[3]) {
    proto_object object = {.id = id,
                           .holder = view->holder,
                           .hands = view->hands,
                           .has_value = view->jointed,
                           .value = view->value,
                           .socket = socket};
    place_pose(object.pose, view->pose, origin);
    return object;
}
