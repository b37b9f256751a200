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

static solid_hand *solid_at(const dynamics *dynamics, size_t index) {
    return (solid_hand *)dynamics->hands.items + index;
}

static sleeper_on_hand *sleeper_at(const dynamics *dynamics, size_t index) {
    return (sleeper_on_hand *)dynamics->on_hands.items + index;
}

void hands_withdraw(dynamics *dynamics, const hand *gone) {
    for (size_t i = 0; i < dynamics->on_hands.count; i++)
        if (sleeper_at(dynamics, i)->under == gone)
            sleeper_at(dynamics, i)->under = NULL;
}

// Every awake object looks through these, so they are kept together.
static void list_hands(dynamics *dynamics) {
    dynamics->hands.count = 0;
    for (size_t i = 0; i < dynamics->users.count; i++) {
        const user_state *user = ((const user_state **)dynamics->users.items)[i];
        for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
            const hand *hand = &user->hands[side];
            solid_hand *added = palm_is_solid(hand) ? list_add(&dynamics->hands, 1) : NULL;
            if (added)
                *added = (solid_hand){hand->proxy.form.palm.position,
                                      carrier_of_hand(user->id, side), hand};
        }
    }
}

void hands_begin(dynamics *dynamics) {
    dynamics->hand_touches.count = 0;
    for (size_t i = 0; i < dynamics->awake.count; i++)
        awake_at(dynamics, i)->hand_touch_count = 0;
    list_hands(dynamics);
}

static bool is_near(const solid_hand *solid, const object_state *object, float range) {
    return vec_length2(vec_sub(solid->wrist, object->centre)) <
           (range + HAND_RADIUS) * (range + HAND_RADIUS);
}

// As object_nearest, for the nearest of an object's parts.
static bool parts_nearest(const dynamics *dynamics, object_slot slot, capsule probe,
                          contact *found) {
    bool any = false;
    for (object_slot part = slot; part; part = assembly_next(&dynamics->collision, slot, part)) {
        if ((part != slot && !state_of(dynamics, part)->solid) ||
            !object_nearest(&dynamics->collision, part, probe, found))
            continue;
        any = true;
        probe.radius = found ? found->hit.distance : probe.radius;
    }
    return any;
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

static int index_among(const carrier_ref passing[MOST_PASSED_HANDS], carrier_ref carrier) {
    for (int i = 0; i < MOST_PASSED_HANDS; i++)
        if (passing[i] == carrier)
            return i;
    return -1;
}

static void let_pass(carrier_ref passing[MOST_PASSED_HANDS], carrier_ref carrier) {
    int index = index_among(passing, 0);
    if (index >= 0)
        passing[index] = carrier;
}

static bool falls_back(const dynamics *dynamics, const awake_object *moving,
                       const solid_hand *solid) {
    const hand_form *form = &solid->hand->proxy.form;
    vec3 velocity = rigid_velocity(moving->body);
    return velocity.y < 0 && vec_length(vec_level(velocity)) < FALLING_BACK &&
           proxy_faces_up(&solid->hand->proxy, carrier_side(solid->carrier)) &&
           palm_is_under(form, &dynamics->collision, moving->object) &&
           !form_is_within(form, ALL_LINKS, 0, &dynamics->collision, moving->object);
}

// `found` is on the object, and its normal points at the link.
static void add_touch(dynamics *dynamics, const solid_hand *solid, int link, const contact *found) {
    const hand_form *form = &solid->hand->proxy.form;
    vec3 normal = vec_scale(found->hit.normal, -1);
    vec3 axis = capsule_nearest(form_link(form, link), found->hit.point);
    float gap = vec_distance(axis, found->hit.point) - form->radii[link];
    for (size_t i = dynamics->hand_touches.count; i-- > 0;) {
        const hand_touch *known = (hand_touch *)dynamics->hand_touches.items + i;
        if (known->link != link || known->on.carrier != solid->carrier)
            break;
        if (vec_distance(known->point, vec_mad(found->hit.point, normal, -gap)) < CONTACT_MARGIN)
            return;
    }
    hand_touch *added = list_add(&dynamics->hand_touches, 1);
    if (added)
        *added = (hand_touch){.on = *solid,
                              .link = link,
                              .point = vec_mad(found->hit.point, normal, -gap),
                              .normal = normal,
                              .gap = gap - RESTING_GAP};
}

// Returns false if the link is too deep in the object to tell which way is out.
static bool touch_link(dynamics *dynamics, object_slot slot, const solid_hand *solid, int link) {
    capsule probe = form_link(&solid->hand->proxy.form, link);
    float radius = probe.radius;
    probe.radius += CONTACT_MARGIN;
    contact nearest;
    if (!parts_nearest(dynamics, slot, probe, &nearest))
        return true;
    if (nearest.hit.distance < TOO_DEEP * radius)
        return false;
    add_touch(dynamics, solid, link, &nearest);
    for (int way = -1; way <= 1 && link > 0; way += 2) {
        vec3 shift = vec_scale(nearest.hit.normal, (float)way * ROCKING);
        capsule rocked = {vec_add(probe.a, shift), vec_sub(probe.b, shift), probe.radius};
        contact end;
        if (parts_nearest(dynamics, slot, rocked, &end))
            add_touch(dynamics, solid, link, &end);
    }
    return true;
}

static bool touch_hand(dynamics *dynamics, object_slot slot, const solid_hand *solid) {
    size_t before = dynamics->hand_touches.count;
    for (int link = 0; link < HAND_JOINTS; link++) {
        if (!touch_link(dynamics, slot, solid, link) && (PALM_FIRM_LINKS >> link & 1)) {
            dynamics->hand_touches.count = before;
            return false;
        }
    }
    return true;
}

void hands_lift_out(dynamics *dynamics, const awake_object *moving) {
    const object_state *object = state_of(dynamics, moving->object);
    uint32_t moves = object->moves;
    for (size_t i = 0; i < dynamics->hands.count && carrier_is_hand(object->carrier); i++) {
        const solid_hand *solid = solid_at(dynamics, i);
        if (solid->carrier != object->carrier && is_near(solid, object, object->radius) &&
            index_among(moving->passing, solid->carrier) < 0 &&
            proxy_faces_up(&solid->hand->proxy, carrier_side(solid->carrier)))
            palm_lift_out(&solid->hand->proxy.form, &dynamics->collision, moving->object);
    }
    if (object->moves != moves) {
        rigid_place(moving->body, object->pose);
        tell_moved(dynamics, moving->object);
    }
}

void hands_find_touches(dynamics *dynamics, awake_object *moving) {
    const object_state *object = state_of(dynamics, moving->object);
    carrier_ref passing[MOST_PASSED_HANDS] = {0};
    moving->first_hand_touch = dynamics->hand_touches.count;
    moving->over_carrier = false;
    float radius = assembly_radius(&dynamics->collision, moving->object);
    for (size_t i = 0; i < dynamics->hands.count; i++) {
        const solid_hand *solid = solid_at(dynamics, i);
        if (!is_near(solid, object, radius))
            continue;
        if ((index_among(moving->passing, solid->carrier) >= 0 &&
             !falls_back(dynamics, moving, solid)) ||
            !touch_hand(dynamics, moving->object, solid))
            let_pass(passing, solid->carrier);
        else if (solid->carrier == object->carrier)
            moving->over_carrier =
                palm_is_under(&solid->hand->proxy.form, &dynamics->collision, moving->object);
    }
    moving->hand_touch_count = dynamics->hand_touches.count - moving->first_hand_touch;
    memcpy(moving->passing, passing, sizeof passing);
}

// A thumb that is too deep in the object to have a contact would hold it up unseen.
static int list_obstacles(const dynamics *dynamics, object_slot slot, const solid_hand *solid,
                          region space, capsule links[HAND_JOINTS]) {
    int count = 0;
    for (int link = 0; link < HAND_JOINTS; link++) {
        capsule core = links[count] = form_link(&solid->hand->proxy.form, link);
        if (!region_overlaps(capsule_box(&core), space))
            continue;
        core.radius *= TOO_DEEP;
        count += (PALM_FIRM_LINKS >> link & 1) || !parts_nearest(dynamics, slot, core, NULL);
    }
    return count;
}

int hands_links_in(const dynamics *dynamics, const awake_object *moving, region space,
                   capsule links[HANDS_MOST_LINKS]) {
    int count = 0;
    space = region_grown(space, RESTING_GAP);
    for (size_t i = 0; i < dynamics->hands.count && count + HAND_JOINTS <= HANDS_MOST_LINKS; i++) {
        const solid_hand *solid = solid_at(dynamics, i);
        if (region_overlaps(region_around(solid->wrist, solid->wrist, HAND_RADIUS), space) &&
            index_among(moving->passing, solid->carrier) < 0)
            count += list_obstacles(dynamics, moving->object, solid, space, links + count);
    }
    return count;
}

void hands_receive(dynamics *dynamics, object_slot slot, carrier_ref passing[MOST_PASSED_HANDS]) {
    const object_state *state = state_of(dynamics, slot);
    list_hands(dynamics);
    for (size_t i = 0; i < dynamics->hands.count; i++) {
        const solid_hand *solid = solid_at(dynamics, i);
        if (solid->carrier == state->carrier || !is_near(solid, state, state->radius))
            continue;
        bool close = boxes_meet(&solid->hand->proxy.form, state, PALM_RANGE);
        if (!(close ? palm_receive : palm_would_receive)(solid->hand, carrier_side(solid->carrier),
                                                         &dynamics->collision, slot))
            let_pass(passing, solid->carrier);
    }
}

static vec3 joint_in(const hand *hand, int joint, pose frame) {
    return pose_unapply(frame, form_link(&hand->proxy.form, joint).b);
}

static bool stands_on_something_else(const dynamics *dynamics, object_slot slot) {
    touch met;
    for (touch_cursor at = touches_of(&dynamics->touches, slot); touches_next(&at, &met);)
        if (met.normal.y > STANDING_SLOPE)
            return true;
    return false;
}

void hands_note_sleeper(dynamics *dynamics, const awake_object *moving) {
    const object_state *object = state_of(dynamics, moving->object);
    const hand_touch *met = hand_touches_of(dynamics, moving);
    // Otherwise it may be wedged between fingers, or against a wall.
    bool stands = stands_on_something_else(dynamics, moving->object);
    for (size_t i = 0; i < dynamics->hands.count; i++) {
        const solid_hand *solid = solid_at(dynamics, i);
        uint32_t joints = solid->carrier == object->carrier ? PALM_LINKS : 0;
        for (size_t k = 0; k < moving->hand_touch_count; k++)
            if (met[k].on.carrier == solid->carrier && (!stands || met[k].normal.y > BEARING_SLOPE))
                joints |= 1U << met[k].link | 1U << skeleton_parent(met[k].link);
        sleeper_on_hand *added = joints ? list_add(&dynamics->on_hands, 1) : NULL;
        if (!added)
            continue;
        *added =
            (sleeper_on_hand){.object = moving->object, .under = solid->hand, .bearing = joints};
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            added->joints[joint] = joint_in(solid->hand, joint, object->pose);
    }
}

static bool is_borne(const dynamics *dynamics, const sleeper_on_hand *lying) {
    if (!lying->under || !palm_is_solid(lying->under))
        return false;
    pose frame = state_of(dynamics, lying->object)->pose;
    for (uint32_t left = lying->bearing; left; left &= left - 1) {
        int joint = __builtin_ctz(left);
        if (vec_distance(joint_in(lying->under, joint, frame), lying->joints[joint]) > SHIFTED)
            return false;
    }
    return true;
}

object_slot hands_next_unsupported(dynamics *dynamics) {
    for (size_t i = 0; i < dynamics->on_hands.count; i++) {
        object_slot slot = sleeper_at(dynamics, i)->object;
        if (!is_borne(dynamics, sleeper_at(dynamics, i))) {
            // The others on that hand may be leaning on this one.
            hands_withdraw(dynamics, sleeper_at(dynamics, i)->under);
            hands_forget_sleeper(dynamics, slot);
            return slot;
        }
    }
    return 0;
}

void hands_forget_sleeper(dynamics *dynamics, object_slot slot) {
    for (size_t i = dynamics->on_hands.count; i-- > 0;)
        if (sleeper_at(dynamics, i)->object == slot)
            *sleeper_at(dynamics, i) = *sleeper_at(dynamics, --dynamics->on_hands.count);
}

bool hands_bear(const dynamics *dynamics, object_slot slot) {
    for (size_t i = 0; i < dynamics->on_hands.count; i++)
        if (sleeper_at(dynamics, i)->object == slot)
            return true;
    const awake_object *moving = awake_of(dynamics, slot);
    for (size_t i = 0; moving && i < moving->hand_touch_count; i++)
        if (hand_touches_of(dynamics, moving)[i].normal.y > BEARING_SLOPE)
            return true;
    return false;
}
