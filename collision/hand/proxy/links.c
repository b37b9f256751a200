#include "collision/hand/proxy/links.h"

#include "collision/geometry/capsule_set.h"
#include "collision/hand/tracking/joint_lanes.h"

// A point that moves by s, from a distance d of some other point to a distance e, is at
// sqrt((1 - t) d^2 + t e^2 - t (1 - t) s^2) on the way. So a link of radius r that starts in the
// clear, and ends with e^2 >= r^2 + s (s - FREE_TRAVEL r), has cut no corner by more than r / 16:
// for a finger, its skin. And wherever it started, its axis has crossed nothing if e > s.
#define FREE_TRAVEL 0.69F
#define CLEARANCE_PER_TRAVEL 1.05F

// Beyond this many radii, a search of that width would cost more than the sweep that it may spare.
#define WIDEST_SEARCH 2.5F

static void add_plane(link_obstacles *obstacles, int link, object_slot object, vec3 point,
                      vec3 normal) {
    if (object) {
        pose frame = object_at(&obstacles->near->collision, object)->pose;
        point = pose_apply(frame, point);
        normal = quat_rotate(frame.rotation, normal);
    }
    obstacles->planes[obstacles->plane_count++] = (link_plane){point, normal, object, link};
    obstacles->planed |= 1U << link;
}

void links_keep_planes(link_obstacles *obstacles, const proxy *proxy) {
    obstacles->plane_count = 0;
    obstacles->planed = 0;
    for (uint32_t left = proxy->touching; left;) {
        int link = (int)take_lane(&left);
        const kept_contact *kept = &proxy->contacts[link];
        if (!kept->object || !proxy_ignores(proxy, kept->object))
            add_plane(obstacles, link, kept->object, kept->point, kept->normal);
    }
}

// Those past the last joint are copies of it.
LANE_INLINE lanes3 four_joints(const hand_form *form, unsigned first) {
    return first + LANES > HAND_JOINTS ? splat3(form->shape[HAND_JOINTS - 1])
                                       : joints_load(form->shape + first);
}

// Lists the links in the palm's frame, each as thick as it is to search. Sets the clearance that
// each needs for its ray to be clear, and returns those that have gone too far for any to do.
static uint32_t list_probes(capsule_set *probes, float needed[CAPSULE_SET_SIZE], const proxy *proxy,
                            const hand_form *from) {
    const hand_form *form = &proxy->form;
    matrix back = matrix_of(pose_relative(form->palm, from->palm));
    float rounding = rounding_at(form->palm.position);
    vec3 wrist = form->shape[0];
    float wrist_travel = vec_distance(matrix_apply(&back, from->shape[0]), wrist);
    lanes3 before = splat3(wrist);
    lanes travel_before = splat(0);
    uint32_t far = 0;
    UNROLL_IF_NATIVE(8)
    for (unsigned first = 0; first < CAPSULE_SET_SIZE; first += LANES) {
        lanes3 b = four_joints(form, first);
        lanes3 a = joints_parents3(b, before, wrist, first);
        STORE_ROWS(probes->a, first, a);
        STORE_ROWS(probes->b, first, b);
        lanes3 motion = sub3(b, matrix_apply3(&back, four_joints(from, first)));
        lanes own = lanes_sqrt(dot3(motion, motion));
        lanes travel = lanes_max(own, joints_parents(own, travel_before, wrist_travel, first));
        before = b;
        travel_before = own;

        lanes radius = first + LANES > HAND_JOINTS ? splat(form->radii[HAND_JOINTS - 1])
                                                   : load(form->radii + first);
        lanes excess = lanes_max(travel - FREE_TRAVEL * radius, splat(0));
        lanes clearance =
            lanes_max(lanes_sqrt(radius * radius + travel * excess), CLEARANCE_PER_TRAVEL * travel);
        mask bounded = clearance <= WIDEST_SEARCH * radius;
        clearance = choose(bounded, clearance, radius);
        lanes gap = choose(mask_of(proxy->touching >> first), splat(TOUCH_OFF), splat(TOUCH_ON));
        store(needed + first, clearance);
        store(probes->radius + first, lanes_max(radius + gap, clearance) + rounding);
        far |= mask_bits(~bounded) << first;
    }
    return far;
}

// Each surface need only be searched as far as the nearest before it.
static void search(link_hits *found, capsule_set *probes, uint32_t links, const mesh_bvh *mesh,
                   pose palm, object_slot slot) {
    uint32_t nearer = capsule_set_nearest(probes, links, mesh, palm, found->hits);
    found->found |= nearer;
    while (nearer) {
        unsigned link = take_lane(&nearer);
        found->objects[link] = slot;
        probes->radius[link] = found->hits[link].distance;
    }
}

static void search_all(link_hits *found, capsule_set *probes, uint32_t links, const query_set *near,
                       pose palm) {
    search(found, probes, links, &near->statics, palm, 0);
    for (const object_slot *slot = near->slots; slot < near->slots + near->count; slot++) {
        mesh_bvh mesh = object_bvh(&near->collision, *slot);
        search(found, probes, links, &mesh,
               pose_relative(object_at(&near->collision, *slot)->pose, palm), *slot);
    }
}

// The nearest triangle is no farther than the point that a link last touched, unless that has
// gone. Searching only that far changes no result. Returns the links that are still to search.
static uint32_t search_near_planes(link_hits *found, capsule_set *probes, uint32_t links,
                                   const hand_form *form, const link_obstacles *obstacles) {
    matrix palm = matrix_of(form->palm);
    float whole[HAND_JOINTS];
    for (const link_plane *plane = obstacles->planes;
         plane < obstacles->planes + obstacles->plane_count; plane++) {
        vec3 point = matrix_unapply(&palm, plane->point);
        float bound = vec_distance(capsule_nearest(form_own_link(form, plane->link), point), point);
        whole[plane->link] = probes->radius[plane->link];
        probes->radius[plane->link] = min_f(bound + FINE_SKIN / 10, whole[plane->link]);
    }
    search_all(found, probes, links, obstacles->near, form->palm);
    uint32_t again = 0;
    for (const link_plane *plane = obstacles->planes;
         plane < obstacles->planes + obstacles->plane_count; plane++) {
        again |= (uint32_t)(probes->radius[plane->link] < whole[plane->link]) << plane->link;
        probes->radius[plane->link] = whole[plane->link];
    }
    return again & links & ~found->found;
}

uint32_t links_search(link_hits *found, const proxy *proxy, const link_obstacles *obstacles,
                      uint32_t links, const hand_form *from) {
    const hand_form *form = &proxy->form;
    const query_set *near = obstacles->near;
    capsule_set probes;
    float needed[CAPSULE_SET_SIZE];
    uint32_t rays = list_probes(&probes, needed, proxy, from);
    found->found &= ~links;
    uint32_t rest =
        VEC_IS_SIMD ? links : search_near_planes(found, &probes, links, form, obstacles);
    if (rest)
        search_all(found, &probes, rest, near, form->palm);

    uint32_t unswept = links & ~obstacles->swept;
    uint32_t stopped = 0;
    for (uint32_t left = found->found & unswept; left;) {
        unsigned link = take_lane(&left);
        stopped |= (uint32_t)(found->hits[link].distance < form->radii[link]) << link;
        rays |= (uint32_t)(found->hits[link].distance < needed[link]) << link;
    }
    for (rays &= unswept & ~stopped; rays;) {
        int link = (int)take_lane(&rays);
        capsule to = form_link(form, link);
        capsule_move ray = {form_link(from, link), to.a, to.b};
        stopped |= (uint32_t)query_set_stops(near, &ray) << link;
    }
    return stopped;
}

void links_keep_contacts(const link_hits *found, proxy *proxy, uint32_t links,
                         const hand_form *target) {
    float *radii = proxy->form.radii;
    float rounding = rounding_at(proxy->form.palm.position);
    bool resized = __builtin_memcmp(radii, target->radii, sizeof target->radii) != 0;
    uint32_t touched = proxy->touching;
    proxy->touching &= ~links;
    for (uint32_t left = resized ? links : found->found; left;) {
        unsigned link = take_lane(&left);
        const mesh_hit *hit = &found->hits[link];
        float gap = (touched >> link & 1 ? TOUCH_OFF : TOUCH_ON) + rounding;
        if ((found->found >> link & 1) && hit->distance <= radii[link] + gap) {
            proxy->touching |= 1U << link;
            proxy->contacts[link] =
                (kept_contact){found->objects[link], hit->triangle, hit->point, hit->normal};
            gap = hit->distance - radii[link];
        }
        // A joint thickens only into space that it has.
        radii[link] = min_f(target->radii[link], radii[link] + max_f(gap - FINE_SKIN, 0));
    }
}
