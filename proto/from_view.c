#include "proto/from_view.h"

void proto_point_from_view(double out[3], vec3 point, const double origin[3]) {
    out[0] = origin[0] + point.x;
    out[1] = origin[1] + point.y;
    out[2] = origin[2] + point.z;
}

static void pose_from_view(double out[PROTO_POSE], pose local, const double origin[3]) {
    proto_point_from_view(out, local.position, origin);
    out[3] = local.rotation.x;
    out[4] = local.rotation.y;
    out[5] = local.rotation.z;
    out[6] = local.rotation.w;
}

void proto_avatar_from_view(proto_avatar *out, const avatar_view *view, hand_detail detail,
                            const double origin[3]) {
    pose_from_view(out->head, view->head, origin);
    proto_point_from_view(out->feet, view->feet, origin);
    out->ground = view->ground;
    for (int side = 0; side < HAND_SIDES; side++) {
        const hand_view *hand = &view->hands[side];
        proto_hand *shown = &out->hands[side];
        shown->detail = hand->tracked ? detail : DETAIL_UNTRACKED;
        shown->touching = hand->tracked ? hand->touching : 0;
        shown->holding = hand->tracked ? hand->holding : 0;
        shown->rounded = false;
        if (shown->detail == DETAIL_WRIST)
            pose_from_view(shown->wrist, hand->wrist, origin);
        for (size_t joint = 0; shown->detail == DETAIL_JOINTS && joint < HAND_JOINTS; joint++)
            proto_point_from_view(&shown->joints[3 * joint], hand->joints[joint], origin);
    }
}

proto_rig proto_rig_from_view(const rig_view *view, const double origin[3]) {
    proto_rig rig = {.seq = view->seq,
                     .epoch = view->epoch,
                     .yaw = view->yaw,
                     .fade = view->fade,
                     .grounded = view->grounded,
                     .climbing = view->climbing,
                     .bump = view->bump};
    proto_point_from_view(rig.origin, view->origin, origin);
    return rig;
}

proto_object proto_object_from_view(object_id id, const object_view *view, const char *socket,
                                    const double origin[3]) {
    proto_object object = {.id = id,
                           .holder = view->holder,
                           .hands = view->hands,
                           .has_value = view->jointed,
                           .value = view->value,
                           .socket = socket,
                           .carrier = view->carrier,
                           .fastened = view->fastened,
                           .has_target = view->running,
                           .target = view->target,
                           .other_count = view->other_count};
    for (uint32_t i = 0; i < view->other_count; i++)
        object.others[i] = view->others[i];
    pose_from_view(object.pose, view->pose, origin);
    return object;
}
