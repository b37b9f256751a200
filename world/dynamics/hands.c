#include "world/dynamics/hands.h"

#include <string.h>

#include "collision/hand/palm_support.h"
#include "collision/object/riders.h"

#define HAND_RADIUS 0.3F    // From the wrist, it holds the largest hand.
#define FALLING_BACK 0.5F   // A tossed object that drifts no faster may land on the same hand.
#define ROCKING 0.0004F     // A link is tilted by this, to find the ends of a line of contact.
#define BEARING_SLOPE 0.1F  // The least upward part of a normal that may hold a sleeper up.
#define STANDING_SLOPE 0.8F // The same of one that needs no help.
#define TOO_DEEP 0.5F  // Nearer a link's axis than this share of its radius, no way out is known.
#define SHIFTED 0.001F // A link that has moved less still bears what it bore.

// The wrist and the outer knuckles, which tell where the whole hand is.
#define PALM_LINKS (1U | 1U << INDEX_KNUCKLE | 1U << LITTLE_KNUCKLE)

static solid_hand *solid_at(const loose *bodies, size_t index) {
    return (solid_hand *)bodies->hands.items + index;
}

static sleeper_on_hand *sleeper_at(const loose *bodies, size_t index) {
    return (sleeper_on_hand *)bodies->on_hands.items + index;
}

void hands_withdraw(loose *bodies, const hand *gone) {
    for (size_t i = 0; i < bodies->on_hands.count; i++)
        if (sleeper_at(bodies, i)->under == gone)
            sleeper_at(bodies, i)->under = NULL;
}

// Every awake object looks through these, so they are kept together.
static void list_hands(loose *bodies) {
    bodies->hands.count = 0;
    for (size_t i = 0; i < bodies->users.count; i++) {
        const user_state *user = ((const user_state **)bodies->users.items)[i];
        for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
            const hand *used = &user->hands[side];
            solid_hand *added = palm_is_solid(used) ? list_add(&bodies->hands, 1) : NULL;
            if (added)
                *added = (solid_hand){used->proxy.form.palm.position,
                                      carrier_of_hand(user->id, side), used};
        }
    }
}

void hands_begin(loose *bodies) {
    bodies->hand_touches.count = 0;
    list_hands(bodies);
}

static bool is_near(const solid_hand *solid, const object_state *object, float range) {
    return vec_length2(vec_sub(solid->wrist, object->centre)) <
           (range + HAND_RADIUS) * (range + HAND_RADIUS);
}

static bool boxes_meet(const hand_form *form, const object_state *object, float gap) {
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule probe = form_link(form, link);
        probe.radius += gap;
        if (region_overlaps(capsule_box(&probe), object->box))
            return true;
    }
    return false;
}

static int place_among(const carrier_ref passing[MOST_PASSED_HANDS], carrier_ref carrier) {
    for (int i = 0; i < MOST_PASSED_HANDS; i++)
        if (passing[i] == carrier)
            return i;
    return -1;
}

static void let_pass(carrier_ref passing[MOST_PASSED_HANDS], carrier_ref carrier) {
    int place = place_among(passing, 0);
    if (place >= 0)
        passing[place] = carrier;
}

static bool falls_back(const loose *bodies, const awake_object *moving, const solid_hand *solid) {
    const hand_form *form = &solid->used->proxy.form;
    vec3 velocity = rigid_velocity(moving->body);
    return velocity.y < 0 && vec_length(vec_level(velocity)) < FALLING_BACK &&
           proxy_faces_up(&solid->used->proxy, carrier_side(solid->carrier)) &&
           palm_is_under(form, bodies->all, moving->object) &&
           !form_is_within(form, bodies->all, moving->object, 0);
}

// `found` is on the object, and its normal points at the link.
static void add_touch(loose *bodies, const solid_hand *solid, int link, const contact *found) {
    const hand_form *form = &solid->used->proxy.form;
    vec3 normal = vec_scale(found->hit.normal, -1);
    vec3 axis = capsule_nearest(form_link(form, link), found->hit.point);
    float gap = vec_distance(axis, found->hit.point) - form->radii[link];
    for (size_t i = bodies->hand_touches.count; i-- > 0;) {
        const hand_touch *known = (hand_touch *)bodies->hand_touches.items + i;
        if (known->link != link || known->on.carrier != solid->carrier)
            break;
        if (vec_distance(known->point, vec_mad(found->hit.point, normal, -gap)) < CONTACT_MARGIN)
            return;
    }
    hand_touch *added = list_add(&bodies->hand_touches, 1);
    if (added)
        *added = (hand_touch){.on = *solid,
                              .link = link,
                              .point = vec_mad(found->hit.point, normal, -gap),
                              .normal = normal,
                              .gap = gap - OBJECT_MESH_ERROR - FINE_SKIN};
}

// Returns false if the link is too deep in the object to tell which way is out.
static bool touch_link(loose *bodies, object_slot slot, const solid_hand *solid, int link) {
    capsule probe = form_link(&solid->used->proxy.form, link);
    float radius = probe.radius;
    probe.radius += CONTACT_MARGIN;
    contact nearest;
    if (!object_nearest(bodies->all, slot, probe, &nearest))
        return true;
    if (nearest.hit.distance < TOO_DEEP * radius)
        return false;
    add_touch(bodies, solid, link, &nearest);
    for (int way = -1; way <= 1 && link > 0; way += 2) {
        vec3 shift = vec_scale(nearest.hit.normal, (float)way * ROCKING);
        capsule rocked = {vec_add(probe.a, shift), vec_sub(probe.b, shift), probe.radius};
        contact end;
        if (object_nearest(bodies->all, slot, rocked, &end))
            add_touch(bodies, solid, link, &end);
    }
    return true;
}

static bool touch_hand(loose *bodies, object_slot slot, const solid_hand *solid) {
    size_t before = bodies->hand_touches.count;
    for (int link = 0; link < HAND_JOINTS; link++) {
        if (!touch_link(bodies, slot, solid, link) && (PALM_FIRM_LINKS >> link & 1)) {
            bodies->hand_touches.count = before;
            return false;
        }
    }
    return true;
}

void hands_lift_out(loose *bodies, const awake_object *moving) {
    const object_state *object = state_of(bodies, moving->object);
    uint32_t moves = object->moves;
    for (size_t i = 0; i < bodies->hands.count && carrier_is_hand(object->carrier); i++) {
        const solid_hand *solid = solid_at(bodies, i);
        if (solid->carrier != object->carrier && is_near(solid, object, object->radius) &&
            place_among(moving->passing, solid->carrier) < 0 &&
            proxy_faces_up(&solid->used->proxy, carrier_side(solid->carrier)))
            palm_lift_out(&solid->used->proxy.form, bodies->all, moving->object);
    }
    if (object->moves != moves) {
        rigid_place(moving->body, object->pose);
        tell_moved(bodies, moving->object);
    }
}

void hands_find_touches(loose *bodies, awake_object *moving) {
    const object_state *object = state_of(bodies, moving->object);
    carrier_ref passing[MOST_PASSED_HANDS] = {0};
    moving->first_hand_touch = bodies->hand_touches.count;
    moving->over_carrier = false;
    for (size_t i = 0; i < bodies->hands.count; i++) {
        const solid_hand *solid = solid_at(bodies, i);
        if (!is_near(solid, object, object->radius))
            continue;
        if ((place_among(moving->passing, solid->carrier) >= 0 &&
             !falls_back(bodies, moving, solid)) ||
            !touch_hand(bodies, moving->object, solid))
            let_pass(passing, solid->carrier);
        else if (solid->carrier == object->carrier)
            moving->over_carrier =
                palm_is_under(&solid->used->proxy.form, bodies->all, moving->object);
    }
    moving->hand_touch_count = bodies->hand_touches.count - moving->first_hand_touch;
    memcpy(moving->passing, passing, sizeof passing);
}

// A thumb that is too deep in the object to have a contact would hold it up unseen.
static int list_obstacles(const loose *bodies, object_slot slot, const solid_hand *solid,
                          capsule links[HAND_JOINTS]) {
    int count = 0;
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule core = links[count] = form_link(&solid->used->proxy.form, link);
        core.radius *= TOO_DEEP;
        count += (PALM_FIRM_LINKS >> link & 1) || !object_nearest(bodies->all, slot, core, NULL);
    }
    return count;
}

int hands_links_near(const loose *bodies, const awake_object *moving, float range,
                     capsule links[HANDS_MOST_LINKS]) {
    int count = 0;
    for (size_t i = 0; i < bodies->hands.count && count + HAND_JOINTS <= HANDS_MOST_LINKS; i++) {
        const solid_hand *solid = solid_at(bodies, i);
        if (is_near(solid, state_of(bodies, moving->object), range) &&
            place_among(moving->passing, solid->carrier) < 0)
            count += list_obstacles(bodies, moving->object, solid, links + count);
    }
    return count;
}

void hands_receive(loose *bodies, object_slot slot, carrier_ref passing[MOST_PASSED_HANDS]) {
    const object_state *state = state_of(bodies, slot);
    list_hands(bodies);
    for (size_t i = 0; i < bodies->hands.count; i++) {
        const solid_hand *solid = solid_at(bodies, i);
        if (solid->carrier == state->carrier || !is_near(solid, state, state->radius))
            continue;
        bool close = boxes_meet(&solid->used->proxy.form, state, PALM_RANGE);
        if (!(close ? palm_receive : palm_would_receive)(solid->used, carrier_side(solid->carrier),
                                                         bodies->all, slot))
            let_pass(passing, solid->carrier);
    }
}

static vec3 joint_in(const hand *used, int joint, pose frame) {
    return pose_unapply(frame, form_link(&used->proxy.form, joint).b);
}

static bool stands_on_something_else(const loose *bodies, object_slot slot) {
    touch met;
    for (touch_cursor at = touches_of(&bodies->touches, slot); touches_next(&at, &met);)
        if (met.normal.y > STANDING_SLOPE)
            return true;
    return false;
}

void hands_note_sleeper(loose *bodies, const awake_object *moving) {
    const object_state *object = state_of(bodies, moving->object);
    const hand_touch *met = hand_touches_of(bodies, moving);
    // Otherwise it may be wedged between fingers, or against a wall.
    bool stands = stands_on_something_else(bodies, moving->object);
    for (size_t i = 0; i < bodies->hands.count; i++) {
        const solid_hand *solid = solid_at(bodies, i);
        uint32_t joints = solid->carrier == object->carrier ? PALM_LINKS : 0;
        for (size_t k = 0; k < moving->hand_touch_count; k++)
            if (met[k].on.carrier == solid->carrier && (!stands || met[k].normal.y > BEARING_SLOPE))
                joints |= 1U << met[k].link | 1U << skeleton_parent(met[k].link);
        sleeper_on_hand *added = joints ? list_add(&bodies->on_hands, 1) : NULL;
        if (!added)
            continue;
        *added =
            (sleeper_on_hand){.object = moving->object, .under = solid->used, .bearing = joints};
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            added->joints[joint] = joint_in(solid->used, joint, object->pose);
    }
}

static bool is_borne(const loose *bodies, const sleeper_on_hand *lying) {
    if (!lying->under || !palm_is_solid(lying->under))
        return false;
    pose frame = state_of(bodies, lying->object)->pose;
    for (uint32_t left = lying->bearing; left; left &= left - 1) {
        int joint = __builtin_ctz(left);
        if (vec_distance(joint_in(lying->under, joint, frame), lying->joints[joint]) > SHIFTED)
            return false;
    }
    return true;
}

object_slot hands_next_unsupported(loose *bodies) {
    for (size_t i = 0; i < bodies->on_hands.count; i++) {
        object_slot slot = sleeper_at(bodies, i)->object;
        if (!is_borne(bodies, sleeper_at(bodies, i))) {
            // The others on that hand may be leaning on this one.
            hands_withdraw(bodies, sleeper_at(bodies, i)->under);
            hands_forget_sleeper(bodies, slot);
            return slot;
        }
    }
    return 0;
}

void hands_forget_sleeper(loose *bodies, object_slot slot) {
    for (size_t i = bodies->on_hands.count; i-- > 0;)
        if (sleeper_at(bodies, i)->object == slot)
            *sleeper_at(bodies, i) = *sleeper_at(bodies, --bodies->on_hands.count);
}

bool hands_bear(const loose *bodies, object_slot slot) {
    for (size_t i = 0; i < bodies->on_hands.count; i++)
        if (sleeper_at(bodies, i)->object == slot)
            return true;
    const awake_object *moving = awake_of(bodies, slot);
    for (size_t i = 0; moving && i < moving->hand_touch_count; i++)
        if (hand_touches_of(bodies, moving)[i].normal.y > BEARING_SLOPE)
            return true;
    return false;
}
