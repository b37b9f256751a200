#include "collision/hand/proxy/proxy.h"

#include "collision/geometry/matrix.h"
#include "collision/hand/proxy/finger.h"
#include "collision/hand/proxy/flatten.h"
#include "collision/hand/proxy/links.h"
#include "collision/hand/tracking/dead_zone.h"
#include "collision/hand/tracking/joint_lanes.h"
#include "collision/object/riders.h"
#include "collision/object/slide.h"

// Near the middle of a hand, open or closed, in the palm's frame.
#define PALM_CENTRE ((vec3){0, 0, -0.075F})

#define SHRUNKEN 0.15F

// A hand that is stopped on a longer way than this would meet more with each new plan.
#define LONGEST_PLAN 0.05F

enum { NARROW_NODES = 3, MOST_PLANS = 3 };

// Bounds both of two forms, about the centre of a hand.
static float radius_of(const hand_form *one, const hand_form *other) {
    float wrist =
        max_f(vec_distance(one->shape[0], PALM_CENTRE), vec_distance(other->shape[0], PALM_CENTRE));
    lanes radius = splat(wrist + max_f(one->radii[0], other->radii[0]));
    lanes before = radius;
    UNROLL_IF_NATIVE(6)
    for (unsigned first = 1; first < HAND_JOINTS; first += LANES) {
        lanes3 a = sub3(joints_load(one->shape + first), splat3(PALM_CENTRE));
        lanes3 b = sub3(joints_load(other->shape + first), splat3(PALM_CENTRE));
        lanes own = lanes_sqrt(lanes_max(dot3(a, a), dot3(b, b)));
        radius =
            lanes_max(radius, lanes_max(own, joints_parents(own, before, wrist, first)) +
                                  lanes_max(load(one->radii + first), load(other->radii + first)));
        before = own;
    }
    return -lanes_least(-radius);
}

// The hand as a rigid thing, large enough to bound the target's shape too. Fills no links.
static mover mover_of(const proxy *proxy, const collision_world *collision, const hand_form *target,
                      const proxy_load *load) {
    mover mover = {.centre = PALM_CENTRE, .radius = radius_of(&proxy->form, target) + TOUCH_OFF};
    if (load->carried) {
        const object_shape *shape = object_shape_of(collision, load->object);
        float offset = vec_distance(pose_apply(load->in_palm, shape->centre), PALM_CENTRE);
        mover.radius =
            max_f(mover.radius, offset + assembly_radius(collision, load->object) + TOUCH_OFF);
        mover.object = load->object;
        mover.object_pose = load->in_palm;
        mover.passed = proxy->ignored;
        mover.passed_count = PROXY_MAX_IGNORED;
    }
    if (load->follower) {
        float offset = vec_distance(pose_apply(load->follower->palm, PALM_CENTRE),
                                    pose_apply(proxy->form.palm, PALM_CENTRE));
        mover.radius =
            max_f(mover.radius, offset + radius_of(load->follower, load->follower) + TOUCH_OFF);
    }
    return mover;
}

// An object that moved into the hand would cage it among its triangles, so the hand passes through
// that object until they have parted.
static void ignore_overtakers(proxy *proxy, query_set *near, bool neighbours_moved) {
    for (int i = 0; i < PROXY_MAX_IGNORED; i++) {
        object_slot slot = proxy->ignored[i];
        if (slot && form_is_within(&proxy->form, ALL_LINKS, 0, &near->collision, slot))
            query_set_remove(near, slot);
        else
            proxy->ignored[i] = 0;
    }
    int spare = 0;
    for (uint32_t i = near->count; neighbours_moved && i-- > 0;) {
        while (spare < PROXY_MAX_IGNORED && proxy->ignored[spare])
            spare++;
        object_slot slot = near->slots[i];
        if (spare < PROXY_MAX_IGNORED &&
            form_is_within(&proxy->form, ALL_LINKS,
                           -OVERTAKEN_DEPTH - 2 * rounding_at(proxy->form.palm.position),
                           &near->collision, slot)) {
            proxy->ignored[spare] = slot;
            query_set_remove(near, slot);
        }
    }
}

// Starting from where a carried object still rests spares the sweeps that would find that again.
static void seed_bearings(const proxy *proxy, const query_set *near, stop_list *stops) {
    for (const capsule *part = proxy->bearings; part < proxy->bearings + proxy->bearing_count;
         part++) {
        pose palm = proxy->form.palm;
        capsule probe = {pose_apply(palm, part->a), pose_apply(palm, part->b),
                         part->radius + TOUCH_ON};
        contact found;
        if (query_set_nearest(near, probe, &found) && found.hit.distance > 0)
            stops->items[stops->count++] =
                (stop){*part, found.hit.point, found.hit.normal, found.object};
    }
}

static void keep_bearings(proxy *proxy, const stop_list *stops) {
    proxy->bearing_count = 0;
    for (int i = stops->count; i-- > 0 && proxy->bearing_count < PROXY_MAX_BEARINGS;) {
        const stop *met = &stops->items[i];
        bool of_object = met->part.radius == OBJECT_MESH_ERROR;
        if (!of_object || stop_shortfall(met, proxy->form.palm) < -FINE_SKIN)
            continue;
        proxy->bearings[proxy->bearing_count++] = met->part;
    }
}

static void move_palm(proxy *proxy, const link_obstacles *obstacles, mover mover, pose target,
                      const proxy_load *load) {
    const query_set *near = obstacles->near;
    stop_list stops;
    stops.count = 0;
    for (const link_plane *plane = obstacles->planes;
         plane < obstacles->planes + obstacles->plane_count; plane++) {
        object_slot slot = plane->object;
        if (!slot || (!assembly_has(&near->collision, load->object, slot) && slot != load->passed &&
                      !proxy_carries(proxy, &near->collision, slot)))
            stops.items[stops.count++] =
                (stop){form_own_link(&proxy->form, plane->link), plane->point, plane->normal, slot};
    }
    capsule links[HAND_SIDES * HAND_JOINTS];
    mover.links = links;
    for (uint32_t left = obstacles->swept; left; left &= left - 1)
        links[mover.link_count++] = form_own_link(&proxy->form, __builtin_ctz(left));
    for (int link = 0; load->follower && link < HAND_JOINTS; link++)
        links[mover.link_count++] = capsule_in(proxy->form.palm, form_link(load->follower, link));
    if (mover.object)
        seed_bearings(proxy, near, &stops);
    proxy->form.palm = slide(&mover, near, proxy->form.palm, target, &stops);
    keep_bearings(proxy, &stops);
}

// How far the middle of the palm is from that of `from`, along a normal.
static float palm_rise(const hand_form *form, pose from, vec3 normal) {
    vec3 middle = form_palm_middle(form);
    return vec_dot(vec_sub(pose_apply(form->palm, middle), pose_apply(from, middle)), normal);
}

typedef struct {
    uint32_t laid; // Bit f: finger f gave way just enough, and has no more to do in this step.
    bool in_vain;  // Fingers could give way, but something else kept the palm from coming nearer.
} palm_outcome;

// Moves the palm, for which the fingers of an empty hand may give way. What can be pushed gets its
// chance to move first.
static palm_outcome press_palm(proxy *proxy, const link_obstacles *obstacles, mover mover,
                               pose target, const proxy_load *load) {
    const query_set *near = obstacles->near;
    int link = load->object || proxy->has_riders
                   ? -1
                   : flatten_pressed_link(proxy, &near->collision, target, proxy->stalled);
    if (link < 0) {
        move_palm(proxy, obstacles, mover, target, load);
        return (palm_outcome){0};
    }
    mesh_hit plane = proxy_contact(proxy, &near->collision, link).hit;
    pose from = proxy->form.palm;
    flattening flat = flatten_fingers(proxy, obstacles, &plane, target);
    move_palm(proxy, obstacles, mover, target, load);
    float shortfall = palm_rise(&proxy->form, target, plane.normal);
    return (palm_outcome){.laid = shortfall < flat.shortfall + FINE_SKIN ? flat.lifted : 0,
                          .in_vain = shortfall > KEEP_PALM_DRIFT &&
                                     palm_rise(&proxy->form, from, plane.normal) > -FINE_SKIN};
}

// Tells the keep-contact rule whether to ask can_give_way before it holds back a deeper press.
static void note_suppleness(proxy *proxy, const collision_world *collision, pose target,
                            const proxy_load *load) {
    if (!proxy->pressing || load->object || proxy->has_riders)
        return;
    proxy->supple = true;
    if (!proxy->stalled) {
        vec3 normal = proxy_contact(proxy, collision, proxy->pressed_link).hit.normal;
        proxy->stalled = palm_rise(&proxy->form, target, normal) > KEEP_PALM_DRIFT;
    }
}

static bool can_give_way(proxy *proxy, const collision_world *collision, pose target) {
    int link = flatten_pressed_link(proxy, collision, target, true);
    if (link < 0)
        return false;
    mesh_hit plane = proxy_contact(proxy, collision, link).hit;
    proxy->supple = flatten_reserve(&proxy->form, &plane) > TOUCH_ON;
    return proxy->supple;
}

// Bends the fingers, and returns the links that stayed as they were on the object in the grasp.
static uint32_t move_fingers(proxy *proxy, const link_obstacles *obstacles, const hand_form *target,
                             const proxy_load *load, uint32_t laid) {
    uint32_t on_load = proxy_links_on(proxy, load->part);
    uint32_t settled = on_load & 1;
    proxy->blocked = 0;
    for (int finger = 0; finger < HAND_FINGERS; finger++) {
        uint32_t resting = load->wrapping_fingers >> finger & 1 ? 1U << skeleton_tip(finger)
                                                                : finger_links(finger);
        if ((load->still_fingers >> finger & 1) && (on_load & resting)) {
            uint32_t whole = (2U << skeleton_tip(finger)) - (1U << skeleton_root(finger));
            settled |= on_load & whole;
            proxy->blocked |= 1U << finger;
        } else if ((laid >> finger & 1) ||
                   !finger_move(proxy, obstacles, target, finger, load->object)) {
            proxy->blocked |= 1U << finger;
        }
    }
    return settled;
}

// Each link of a laden hand is about to make several queries. A short list of the packets within
// the hand's range spares them all the way down the trees.
static void narrow_statics(mesh_bvh *statics, region range, box_node packets[NARROW_NODES]) {
    uint32_t count = bvh_narrow(statics, range, packets, NARROW_NODES * PACKET_SIZE);
    if (count > NARROW_NODES * PACKET_SIZE)
        return;
    statics->tops = packets;
    statics->top_count = (count + PACKET_SIZE - 1) / PACKET_SIZE;
}

// Moves the riders with a palm that was at `from`, and lets the fingers meet them.
static void bring_riders(const proxy *proxy, query_set *near, pose from) {
    pose to = proxy->form.palm;
    vec3 middle = pose_apply(to, PALM_CENTRE);
    for (object_slot slot = 0; (slot = riders_next(&near->collision, proxy->carrier, slot));) {
        if (!pose_equal(from, to) && !rider_bring(&near->collision, slot, from, to, middle))
            rider_set_carrier(&near->collision, slot, 0);
        // A thumb that is in the rider could not get out.
        if (!form_is_within(&proxy->form, finger_links(FINGER_THUMB), -FINE_SKIN, &near->collision,
                            slot))
            query_set_add_parts(near, slot);
    }
}

// Of the tracked hand, in scene space: the middle of the palm, and from there to that of the
// bending part of each finger.
static void find_middles(const hand_form *form, vec3 middles[1 + HAND_FINGERS]) {
    matrix palm = matrix_of(form->palm);
    vec3 middle = form_palm_middle(form);
    middles[0] = matrix_apply(&palm, middle);
    palm.origin = (vec3){0, 0, 0};
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        middles[1 + finger] =
            matrix_apply(&palm, vec_sub(finger_middle(form->shape, finger), middle));
}

// Remembers a real test. Contacts with the object `held`, or with riders, do not count: they move
// with the hand.
static void remember_contacts(proxy *proxy, const collision_world *collision,
                              const hand_form *target, object_slot held) {
    float deepest = 0;
    for (uint32_t left = proxy->touching; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        contact kept = proxy_contact(proxy, collision, link);
        float depth = form_link_depth(target, link, kept.hit.point, kept.hit.normal);
        if (depth <= deepest || assembly_has(collision, held, kept.object) ||
            proxy_carries(proxy, collision, kept.object))
            continue;
        // A link that is only near its contact has not arrived yet, and must not be held back.
        if (form_link_depth(&proxy->form, link, kept.hit.point, kept.hit.normal) > -2 * FINE_SKIN) {
            deepest = depth;
            proxy->pressed_link = link;
        }
    }
    proxy->pressing = deepest > 0;
    if (!proxy->pressing)
        return;
    find_middles(target, proxy->tested);
    proxy->tested_frames = 1;
}

// The keep-contact rule: whether the hand may stay exactly as it is. To allow for tracking noise,
// the target need only stay behind the contact plane, and within a few millimetres sideways of
// where it was last tested. While the fingers can still give way, it must also go no deeper. The
// caller checks that no neighbour has moved.
static bool can_keep_contacts(proxy *proxy, const collision_world *collision,
                              const hand_form *target) {
    if (!proxy->pressing)
        return false;
    contact kept = proxy_contact(proxy, collision, proxy->pressed_link);
    vec3 normal = kept.hit.normal;
    vec3 middles[1 + HAND_FINGERS];
    find_middles(target, middles);
    vec3 drift = vec_sub(middles[0], proxy->tested[0]);
    if (vec_length(vec_mad(drift, normal, -vec_dot(drift, normal))) > KEEP_PALM_DRIFT ||
        form_link_depth(target, proxy->pressed_link, kept.hit.point, normal) <= 0)
        return false;
    float rise = vec_dot(
        vec_sub(middles[0], pose_apply(proxy->form.palm, form_palm_middle(&proxy->form))), normal);
    if (rise > KEEP_PALM_DRIFT)
        return false;
    // One frame's noise would put the fingers off centre for as long as the contact is kept.
    float weight = proxy->tested_frames < KEEP_MEAN_FRAMES ? 1 / (float)++proxy->tested_frames : 0;
    for (int group = 1; group <= HAND_FINGERS; group++) {
        vec3 own = vec_sub(middles[group], proxy->tested[group]);
        if (vec_length(own) > KEEP_FINGER_DRIFT)
            return false;
        proxy->tested[group] = vec_mad(proxy->tested[group], own, weight);
    }
    return rise >= -KEEP_PALM_DRIFT || !proxy->supple ||
           !can_give_way(proxy, collision, target->palm);
}

// A plane stops a finger a little short of wrapping a round thing, which would leave a worse grip
// on one that can be lifted. A door is taken by where the resolved fingers are, so none is spared.
static uint32_t links_to_sweep(const proxy *proxy, const collision_world *collision) {
    uint32_t links = 0;
    for (uint32_t left = proxy->touching; left; left &= left - 1) {
        object_slot slot = proxy->contacts[__builtin_ctz(left)].object;
        const object_state *object = slot ? object_at(collision, slot) : NULL;
        if (object && object->joint && !object->locked && object->radius > GRASP_SMALL_RADIUS)
            return ALL_LINKS;
        links |= object && object_is_free(object) ? left & -left : 0;
    }
    return links;
}

// The real test, of a hand that may meet something. `open` says that the palm will not, and `laden`
// that something is in it or on it, which no plane stands in for.
static void test_hand(proxy *proxy, proxy_cache *cache, query_set *near, const mover *mover,
                      const hand_form *target, const proxy_load *load, bool open, bool laden) {
    const collision_world *collision = &near->collision;
    hand_form from;
    form_copy(&from, &proxy->form);
    link_obstacles obstacles;
    obstacles.near = near;
    obstacles.swept = laden ? ALL_LINKS : links_to_sweep(proxy, collision);
    links_keep_planes(&obstacles, proxy);
    palm_outcome pressed = {0};
    uint32_t settled;
    link_hits found;
    found.found = 0;
    hand_form planned;
    for (int tries = 1;; tries++) {
        if (open)
            proxy->form.palm = target->palm;
        else
            pressed = press_palm(proxy, &obstacles, *mover, target->palm, load);
        if (load->carried)
            object_move(collision, load->object, pose_compose(proxy->form.palm, load->in_palm));
        query_set_add_parts(near, load->object);
        if (mover->carrier)
            bring_riders(proxy, near, from.palm);
        if (load->carried || mover->carrier)
            links_keep_planes(&obstacles, proxy);
        settled = move_fingers(proxy, &obstacles, target, load, pressed.laid);
        uint32_t links =
            tries == 1 ? ALL_LINKS & ~settled : form_moved_links(&planned, &proxy->form);
        uint32_t stopped = links_search(&found, proxy, &obstacles, links, &from);
        if (!stopped)
            break;
        bool leapt = slide_travel(mover, from.palm, proxy->form.palm) > LONGEST_PLAN;
        obstacles.swept |= tries < MOST_PLANS && !leapt ? stopped : ALL_LINKS;
        form_copy(&planned, &proxy->form);
        form_copy(&proxy->form, &from);
    }
    links_keep_contacts(&found, proxy, ALL_LINKS & ~settled, target);
    remember_contacts(proxy, collision, target, load->object);
    proxy->supple = false;
    if (!pressed.in_vain)
        note_suppleness(proxy, collision, target->palm, load);
    cache->links_kept += (unsigned)__builtin_popcount(settled);
    cache->links_tested += HAND_JOINTS - (unsigned)__builtin_popcount(settled);
}

// Takes the hand's riders out of `near`. Returns what the hand is to aim for: `target`, or `aim` if
// something lies on it, whether a rider or a thing that it shares with another support.
static const hand_form *aim_under_riders(proxy *proxy, query_set *near, const hand_form *target,
                                         hand_form *aim) {
    bool upturned =
        proxy->carrier && near->count > 0 && proxy_faces_up(proxy, carrier_side(proxy->carrier));
    bool covered = upturned && flatten_thumb_is_covered(&proxy->form, near, target);
    bool any = proxy->carrier && query_set_remove_riders(near, proxy->carrier);
    proxy->has_riders = proxy->restarted ? proxy->has_riders : any;
    bool bearing = proxy->has_riders || (upturned && proxy_bearing_links(proxy, &near->collision));
    proxy->noise = bearing ? proxy->noise : 0;
    if (!bearing && !covered)
        return target;
    *aim = bearing ? dead_zone_target(&proxy->form, target, &proxy->noise) : *target;
    if (covered)
        flatten_thumb(&proxy->form, aim->shape);
    for (int joint = 0; proxy->has_riders && proxy->restarted && joint < HAND_JOINTS; joint++)
        aim->shape[joint] = proxy->form.shape[joint]; // Its riders are not there to stop them.
    return aim;
}

void proxy_step(proxy *proxy, proxy_cache *cache, const collision_world *collision,
                const hand_form *target, const proxy_load *load) {
    mover mover = mover_of(proxy, collision, target, load);
    mover.carrier = proxy->carrier; // For the range, before it is known to have riders.
    vec3 centre = pose_apply(proxy->form.palm, PALM_CENTRE);
    query_set near;
    float range = slide_range(&mover, proxy->form.palm, target->palm);
    query_set_gather(&near, collision, centre, range, &cache->statics);
    query_set_remove_parts(&near, load->object);
    query_set_remove(&near, load->passed);
    hand_form aim;
    target = aim_under_riders(proxy, &near, target, &aim);
    mover.carrier = proxy->has_riders && !proxy->restarted ? proxy->carrier : 0;
    uint32_t neighbours = query_set_stamp(&near);
    bool neighbours_moved = neighbours != proxy->neighbours;
    proxy->neighbours = neighbours;
    proxy->stalled &= proxy->touching && !neighbours_moved;
    if (!neighbours_moved && can_keep_contacts(proxy, collision, target)) {
        cache->links_kept += HAND_JOINTS;
        return;
    }

    capsule path = {centre, pose_apply(target->palm, PALM_CENTRE), mover.radius};
    bool in_the_open =
        !mover.carrier && (load->object || !proxy->touching) && !query_set_overlaps(&near, path);
    if (in_the_open && !load->object) {
        form_copy(&proxy->form, target);
        proxy->touching = proxy->blocked = 0;
        proxy->pressing = false;
        return;
    }
    if (in_the_open && load->carried && load->fixed_fingers &&
        proxy_links_on(proxy, load->part) == proxy->touching) {
        proxy->form.palm = target->palm;
        proxy->pressing = false;
        object_move(collision, load->object, pose_compose(target->palm, load->in_palm));
        cache->links_kept += HAND_JOINTS;
        return;
    }
    bool laden = load->object || target == &aim;
    box_node packets[NARROW_NODES];
    if (laden)
        narrow_statics(&near.statics, region_around(centre, centre, range), packets);
    ignore_overtakers(proxy, &near, neighbours_moved);
    test_hand(proxy, cache, &near, &mover, target, load, in_the_open, laden);
}

static bool place_at(proxy *proxy, const query_set *walls, vec3 centre) {
    hand_form *form = &proxy->form;
    form->palm.position = vec_sub(centre, quat_rotate(form->palm.rotation, PALM_CENTRE));
    for (int link = 0; link < HAND_JOINTS; link++)
        if (query_set_overlaps(walls, form_link(form, link)))
            return false;
    return true;
}

void proxy_restart(proxy *proxy, proxy_cache *cache, const collision_world *collision,
                   const hand_form *target, vec3 head, vec3 fallback) {
    hand_form start = *target;
    if (proxy->has_riders) { // Its riders fit the shape that it has.
        start = proxy->form;
        start.palm = target->palm;
    }
    *proxy = (struct proxy){.form = start,
                            .has_riders = proxy->has_riders,
                            .restarted = true,
                            .carrier = proxy->carrier};
    query_set walls;
    query_set_of_barriers(&walls, collision, baked_statics(collision->baked, FILTER_FINE),
                          (capsule){head, fallback, 2 * HAND_SPAN});
    if (!place_at(proxy, &walls, head) && !place_at(proxy, &walls, fallback)) {
        // Shrunk, any hand fits where the head is. Its fingers grow back by their own sweeps.
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            proxy->form.shape[joint] = vec_scale(proxy->form.shape[joint], SHRUNKEN);
        proxy->form.palm.position = head;
    }
    // More than one slide, so that the hand gets round a table's edge that is in its way.
    for (int pass = 0; pass < 3 && !vec_equal(proxy->form.palm.position, target->palm.position);
         pass++)
        proxy_step(proxy, cache, collision, target, &(proxy_load){.object = 0});
}
