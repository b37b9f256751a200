#include "collision/hand/grasp/contacts.h"

#include "collision/geometry/matrix.h"

void contacts_start(hand_contacts *hand, pose palm, const vec3 shape[HAND_JOINTS],
                    const float radii[HAND_JOINTS]) {
    matrix frame = matrix_of(palm);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        hand->joints[joint] = matrix_apply(&frame, shape[joint]);
    hand->radii = radii;
    hand->near = 0;
}

// The contact of a bone that crosses the surface, which may take it `inside` or out again. Returns
// false if it only lies in the surface.
static bool find_crossing(const mesh_bvh *mesh, capsule bone, bool *inside, link_contact *found) {
    float length = vec_distance(bone.a, bone.b);
    vec3 way = vec_unit(vec_sub(bone.b, bone.a), (vec3){1, 0, 0});
    mesh_hit first[2];
    mesh_hit last[2];
    // A joint that lies in the surface was reached by the bone before.
    if (!(bvh_line(mesh, bone.a, way, length, 0, first) & 1) ||
        first[0].distance < CROSSING_DISTANCE)
        return false;
    bvh_line(mesh, bone.b, way, 0, length, last);
    bool once = first[0].distance + last[1].distance > length - OBJECT_MESH_ERROR;
    vec3 normal = vec_scale(first[0].normal, *inside ? -1 : 1);
    float depth = once ? vec_dot(vec_sub(first[0].point, *inside ? bone.a : bone.b), normal) : 0;
    *found = (link_contact){first[0].point, normal, -bone.radius - depth};
    *inside ^= once;
    return true;
}

// A mesh need not enclose anything, so inside is wherever a finger is after crossing it once.
void contacts_find(hand_contacts *hand, const mesh_bvh *mesh, uint32_t links, float range) {
    bool inside = false;
    for (uint32_t left = links; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        int start = skeleton_parent(link);
        if (start % 5 == 0 && !(links >> start & 1)) // Every finger is followed from the wrist.
            start = 0;
        inside &= start != 0;
        capsule bone = {hand->joints[start], hand->joints[link], hand->radii[link]};
        mesh_hit hit;
        if (!bvh_nearest(mesh, (capsule){bone.a, bone.b, bone.radius + range}, &hit))
            continue;
        float side = inside ? -1 : 1;
        link_contact *found = &hand->contacts[link];
        *found = (link_contact){hit.point, vec_scale(hit.normal, side),
                                side * hit.distance - bone.radius};
        if (hit.distance < CROSSING_DISTANCE && !find_crossing(mesh, bone, &inside, found))
            found->normal = (vec3){0, 0, 0};
        hand->near |= 1U << link;
    }
}

bool contacts_oppose(const link_contact *a, const link_contact *b, float cosine) {
    return vec_dot(a->normal, b->normal) < cosine &&
           vec_dot(vec_sub(a->normal, b->normal), vec_sub(a->point, b->point)) > -FINE_SKIN;
}

void contacts_of_proxy(hand_contacts *hand, const proxy *proxy, object_slot slot) {
    hand->near = proxy_links_on(proxy, slot);
    for (uint32_t left = hand->near; left; left &= left - 1) {
        const kept_contact *kept = &proxy->contacts[__builtin_ctz(left)];
        hand->contacts[__builtin_ctz(left)] = (link_contact){kept->point, kept->normal, 0};
    }
}
