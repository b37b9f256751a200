#include "collision/hand/grasp/contacts.h"

#include "collision/geometry/capsule_set.h"
#include "collision/hand/tracking/joint_lanes.h"

void contacts_start(hand_contacts *hand, pose palm, const vec3 shape[HAND_JOINTS],
                    const float radii[HAND_JOINTS]) {
    matrix frame = matrix_of(palm);
    joints_apply(&frame, shape, hand->joints);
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

// Every finger is followed from the wrist.
static int start_of(int link, uint32_t links) {
    int parent = skeleton_parent(link);
    return parent % 5 == 0 && !(links >> parent & 1) ? 0 : parent;
}

static uint32_t find_nearest(const hand_contacts *hand, const mesh_bvh *mesh, uint32_t links,
                             float range, mesh_hit hits[HAND_JOINTS]) {
    if (!links)
        return 0;
    capsule_set probes = {0};
    for (uint32_t left = links; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        capsule_set_put(&probes, link,
                        (capsule){hand->joints[start_of(link, links)], hand->joints[link],
                                  hand->radii[link] + range});
    }
    return capsule_set_nearest(&probes, links, mesh, POSE_IDENTITY, hits);
}

bool contacts_any(const hand_contacts *hand, const mesh_bvh *mesh, uint32_t links, float range) {
    mesh_hit hits[HAND_JOINTS];
    return find_nearest(hand, mesh, links, range, hits) != 0;
}

// A mesh need not enclose anything, so inside is wherever a finger is after crossing it once.
void contacts_find(hand_contacts *hand, const mesh_bvh *mesh, uint32_t links, float range) {
    mesh_hit hits[HAND_JOINTS];
    uint32_t near = find_nearest(hand, mesh, links, range, hits);
    bool inside = false;
    for (uint32_t left = links; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        int start = start_of(link, links);
        inside &= start != 0;
        if (!(near >> link & 1))
            continue;
        capsule bone = {hand->joints[start], hand->joints[link], hand->radii[link]};
        mesh_hit hit = hits[link];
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
