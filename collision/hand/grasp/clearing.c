#include "collision/hand/grasp/clearing.h"

#include "collision/geometry/tolerance.h"
#include "collision/hand/grasp/contacts.h"

#define CLEAR_GAP (FINE_SKIN / 2)
#define AIMED_GAP (1.5F * FINE_SKIN)
#define LONGEST_TURN 0.3F // Radians at a joint, in one push.

enum { MOST_PUSHES = 7, OPENINGS = 2 };

// The link that is deepest in the mesh, or -1.
static int find_deepest(hand_contacts *hand, const mesh_bvh *mesh, uint32_t links) {
    hand->near = 0;
    contacts_find(hand, mesh, links, CLEAR_GAP);
    int deepest = -1;
    for (uint32_t left = hand->near; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        if (deepest < 0 || hand->contacts[link].gap < hand->contacts[deepest].gap)
            deepest = link;
    }
    return deepest;
}

static bool clear_palm(hand_contacts *hand, const mesh_bvh *mesh, pose *palm) {
    for (int pushes = 0; pushes < MOST_PUSHES; pushes++) {
        int link = find_deepest(hand, mesh, RIGID_LINKS);
        if (link < 0)
            return true;
        const link_contact *touch = &hand->contacts[link];
        vec3 shift = vec_scale(touch->normal, AIMED_GAP - touch->gap);
        palm->position = vec_add(palm->position, shift);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            hand->joints[joint] = vec_add(hand->joints[joint], shift);
    }
    return false;
}

// Each joint above the link turns in proportion to how much that helps.
static void push_out(vec3 joints[HAND_JOINTS], int link, const link_contact *touch) {
    int tip = skeleton_tip(link / 5);
    float leverage = 1e-8F;
    for (int pivot = tip - 3; pivot < link; pivot++)
        leverage += vec_length2(vec_cross(vec_sub(touch->point, joints[pivot]), touch->normal));
    for (int pivot = link - 1; pivot >= tip - 3; pivot--) {
        vec3 axis = vec_cross(vec_sub(touch->point, joints[pivot]), touch->normal);
        vec3 half =
            vec_limit(vec_scale(axis, (AIMED_GAP - touch->gap) / leverage / 2), LONGEST_TURN / 2);
        pose turned = {joints[pivot], quat_unit((quat){half.x, half.y, half.z, 1})};
        for (int joint = pivot + 1; joint <= tip; joint++)
            joints[joint] = pose_apply(turned, vec_sub(joints[joint], joints[pivot]));
    }
}

// Starts from the directions of the bones in `start`, at their lengths in the form.
static bool clear_finger(hand_contacts *hand, const mesh_bvh *mesh, hand_form *form, int finger,
                         const vec3 start[HAND_JOINTS]) {
    int tip = skeleton_tip(finger);
    for (int joint = tip - 2; joint <= tip; joint++) {
        vec3 way = vec_unit(vec_sub(start[joint], start[joint - 1]), (vec3){0, 0, -1});
        hand->joints[joint] =
            vec_mad(hand->joints[joint - 1], quat_rotate(form->palm.rotation, way),
                    vec_distance(form->shape[joint], form->shape[joint - 1]));
    }
    for (int pushes = 0; pushes < MOST_PUSHES; pushes++) {
        int link = find_deepest(hand, mesh, finger_links(finger));
        if (link >= 0) {
            push_out(hand->joints, link, &hand->contacts[link]);
            continue;
        }
        for (int joint = tip - 2; joint <= tip; joint++)
            form->shape[joint] = pose_unapply(form->palm, hand->joints[joint]);
        return true;
    }
    return false;
}

void clearing_open(vec3 shape[HAND_JOINTS], hand_side side, float share) {
    vec3 open[HAND_JOINTS];
    // The palm's frame of a left hand is its wrist's, rolled half a turn.
    skeleton_pose(side, (pose){{0, 0, 0}, side == HAND_LEFT ? (quat){0, 0, 1, 0} : QUAT_IDENTITY},
                  (float[HAND_FINGERS]){0}, open);
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        int tip = skeleton_tip(finger);
        vec3 start = shape[tip - 3];
        for (int joint = tip - 2; joint <= tip; joint++) {
            vec3 bone = vec_sub(shape[joint], start);
            vec3 way = vec_sub(open[joint], open[joint - 1]);
            quat turn = quat_between(vec_unit(bone, bone), vec_unit(way, way));
            start = shape[joint];
            shape[joint] = vec_add(shape[joint - 1],
                                   quat_rotate(quat_blend(QUAT_IDENTITY, turn, share), bone));
        }
    }
}

bool clearing_find(hand_form *form, const mesh_bvh *mesh, const vec3 spare[HAND_JOINTS],
                   hand_side side) {
    hand_contacts hand;
    contacts_start(&hand, form->palm, form->shape, form->radii);
    if (!clear_palm(&hand, mesh, &form->palm))
        return false;
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        bool clear = clear_finger(&hand, mesh, form, finger, form->shape) ||
                     clear_finger(&hand, mesh, form, finger, spare);
        for (int opening = 1; !clear && opening <= OPENINGS; opening++) {
            hand_form opened = *form;
            clearing_open(opened.shape, side, (float)opening / OPENINGS);
            clear = clear_finger(&hand, mesh, form, finger, opened.shape);
        }
        if (!clear)
            return false;
    }
    return true;
}
