#include "collision/hand/grasp/opposition.h"

#define HOOK_COSINE 0.35F // A finger is round something once it touches it from 70 degrees apart...
#define HOOK_SLOPE 0.5F   // ...and bears it if that is from below.
#define TIP_DEPTH 0.03F   // A fingertip that is deeper than this is not cast from outside.

static void add_finger(opposition *found, int finger, float gap) {
    found->gaps[finger] = found->fingers >> finger & 1 ? min_f(found->gaps[finger], gap) : gap;
    found->fingers |= 1U << finger;
}

static uint32_t links_within(const hand_contacts *hand, float range) {
    uint32_t links = 0;
    for (uint32_t left = hand->near; left; left &= left - 1)
        if (hand->contacts[__builtin_ctz(left)].gap < range)
            links |= left & -left;
    return links;
}

void opposition_of_contacts(opposition *found, const hand_contacts *hand, uint32_t against,
                            float range) {
    uint32_t links = links_within(hand, range);
    for (uint32_t pressing = links & FINGER_LINKS; pressing; pressing &= pressing - 1) {
        int link = __builtin_ctz(pressing);
        const link_contact *own = &hand->contacts[link];
        for (uint32_t left = links & against & ~finger_links(link / 5); left; left &= left - 1) {
            const link_contact *other = &hand->contacts[__builtin_ctz(left)];
            if (contacts_oppose(own, other, GRASP_OPPOSITION))
                add_finger(found, link / 5, own->gap + other->gap);
        }
    }
}

void opposition_of_hooks(opposition *found, const hand_contacts *hand, vec3 up, float range) {
    uint32_t links = links_within(hand, range) & FINGER_LINKS;
    for (; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        const link_contact *own = &hand->contacts[link];
        for (uint32_t left = links & (links - 1) & finger_links(link / 5); left; left &= left - 1) {
            const link_contact *other = &hand->contacts[__builtin_ctz(left)];
            vec3 both = vec_add(own->normal, other->normal);
            if (contacts_oppose(own, other, HOOK_COSINE) &&
                vec_dot(both, up) < -HOOK_SLOPE * vec_length(both))
                add_finger(found, link / 5, own->gap + other->gap);
        }
    }
}

// Whether there is no more of the object straight behind a point of it, on either side.
static bool is_sheet(const mesh_bvh *mesh, const link_contact *at, float size) {
    mesh_hit hits[2];
    return !bvh_line(mesh, vec_mad(at->point, at->normal, FINE_SKIN), at->normal, size, 0, hits) &&
           !bvh_line(mesh, vec_mad(at->point, at->normal, -FINE_SKIN), at->normal, 0, size, hits);
}

// Where a ball that came along `way` from behind its place would have been stopped.
static bool cast_ball(const mesh_bvh *mesh, capsule ball, vec3 way, float reach,
                      link_contact *found) {
    vec3 from = vec_mad(ball.a, way, -TIP_DEPTH);
    vec3 to = vec_mad(ball.a, way, reach);
    mesh_hit hit;
    if (!bvh_sweep(mesh, (capsule){from, from, ball.radius}, to, to, FINE_SKIN, &hit) || hit.t == 0)
        return false;
    *found = (link_contact){hit.point, hit.normal, hit.t * (TIP_DEPTH + reach) - TIP_DEPTH};
    return true;
}

// Whether the object is between two balls. If so, gives the sum of their gaps.
static bool is_pinched(const mesh_bvh *mesh, capsule tip, capsule jaw, float range, float size,
                       float *gap) {
    float apart = vec_distance(jaw.a, tip.a);
    vec3 way = vec_unit(vec_sub(jaw.a, tip.a), (vec3){1, 0, 0});
    link_contact ends[2];
    if (!cast_ball(mesh, jaw, vec_scale(way, -1), min_f(apart, 2 * range + TIP_DEPTH), &ends[1]) ||
        !cast_ball(mesh, tip, way, min_f(apart, 2 * range - ends[1].gap), &ends[0]) ||
        !contacts_oppose(&ends[0], &ends[1], GRASP_OPPOSITION))
        return false;
    *gap = ends[0].gap + ends[1].gap;
    // Two sides of one face are a finger that has sunk in, unless that face is a sheet.
    vec3 across = vec_sub(ends[0].point, ends[1].point);
    float width = min_f(vec_dot(across, ends[0].normal), -vec_dot(across, ends[1].normal));
    return width > OBJECT_MESH_ERROR || is_sheet(mesh, &ends[0], size);
}

void opposition_of_tips(opposition *found, const hand_contacts *hand, const mesh_bvh *mesh,
                        uint32_t fingers, float range, float size) {
    capsule thumb = {.a = hand->joints[THUMB_TIP], .radius = hand->radii[THUMB_TIP]};
    capsule palm = {.a = vec_lerp(hand->joints[MIDDLE_ROOT], hand->joints[MIDDLE_KNUCKLE], 0.5F),
                    .radius = hand->radii[MIDDLE_KNUCKLE]};
    for (; fingers; fingers &= fingers - 1) {
        int finger = __builtin_ctz(fingers);
        capsule tip = {.a = hand->joints[skeleton_tip(finger)],
                       .radius = hand->radii[skeleton_tip(finger)]};
        float gap;
        // A digit that has sunk in is still near the surface where it went through.
        if ((hand->near & finger_links(finger)) &&
            (((hand->near & finger_links(FINGER_THUMB)) &&
              is_pinched(mesh, tip, thumb, range, size, &gap)) ||
             ((hand->near & JAW_LINKS & RIGID_LINKS) &&
              is_pinched(mesh, tip, palm, range, size, &gap))))
            add_finger(found, finger, gap);
    }
}

uint32_t opposition_of_proxy(const proxy *proxy, object_slot slot) {
    hand_contacts hand;
    contacts_of_proxy(&hand, proxy, slot);
    opposition found = {.fingers = 0};
    opposition_of_contacts(&found, &hand, JAW_LINKS | RIGID_LINKS, TOUCH_OFF);
    return found.fingers;
}
