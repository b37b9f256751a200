#include "tests/audit/machines/checked_room.h"

#include <float.h>

#include "collision/hand/tracking/skeleton.h"
#include "tests/audit/must.h"

// The figures of docs/architecture.md, stated again so that a change to the solver's is noticed.
#define HEAD_SIZE 0.1
#define STEP_ALLOWANCE 0.01
#define HAND_SIZE 0.25   // From the wrist.
#define HAND_DEPTH 0.001 // That a link may be in something.

#define SOLE 0.005      // The feet may be this far over or under what they stand on.
#define ON_SURFACE 1e-5 // What its author put this near to a surface is on neither side.
#define ARRIVED                                                                                    \
    0.004F // Metres or radians. A machine that is stopped this near its goal may say that it is
           // there.
#define MOST_SLIP 0.002 // Of one who stands still on a machine, in all.
#define NEAR_MISS 0.05  // A machine that is blocked has something this near.

// Between two looks an object may have gone round a corner, as when a trolley and its bridge both
// move, so only the ends of its way are held to a full radius. One that has turned further than
// this, as a command turns a door, has no way that could be told.
#define MOST_TURN 0.2F

// What may be lost to rounding: 0.1 mm, and a few of a float's steps at this distance.
static double allowance(vec3 where) {
    return 1e-4 + 4 * FLT_EPSILON * vec_length(where);
}

void checked_room_fault(checked_room *room, fault_kind kind, object_slot slot, vec3 where,
                        const char *what, double figure) {
    audit_result_fault(
        room->result, (fault_note){kind, what, figure, where, room->number, world_tick(room->world),
                                   slot ? world_view_info(room->world, slot).name : "the scene"});
}

// ---- Objects

static const object_state *state_in(const checked_room *room, object_slot slot) {
    return &room->world->objects.collision.objects[slot - 1];
}

static bool is_part_of(const checked_room *room, object_slot top, object_slot part) {
    while (part && part != top)
        part = state_in(room, part)->parent;
    return part;
}

static object_slot root_of(const checked_room *room, object_slot slot) {
    while (slot && state_in(room, slot)->parent)
        slot = state_in(room, slot)->parent;
    return slot;
}

// A joint that is fixed to the scene, or what is fastened to one.
static bool is_barrier(const checked_room *room, object_slot slot) {
    const object_state *root = state_in(room, root_of(room, slot));
    bool jointed = false;
    for (object_slot above = slot; above; above = state_in(room, above)->parent)
        jointed |= state_in(room, above)->joint;
    return state_in(room, slot)->solid && jointed && (root->joint || root->locked);
}

static void look_at_objects(checked_room *room) {
    for (object_slot slot = 1; slot < room->count; slot++) {
        checked_object *object = &room->objects[slot];
        object->barrier = is_barrier(room, slot);
        if (pose_equal(object->at, state_in(room, slot)->pose))
            continue;
        object->at = state_in(room, slot)->pose;
        object->frame = frame_of_pose(object->at);
        object->centre = point_from(&object->frame, object->middle);
        object->moved = true;
    }
}

static bool is_near(const checked_object *object, point3 point, double distance) {
    point3 way = point_minus(object->centre, point);
    return point_dot(way, way) < (object->radius + distance) * (object->radius + distance);
}

static double gap_to(const checked_object *object, point3 a, point3 b, double most) {
    if (!is_near(object, a, point_distance(a, b) + most))
        return most;
    return solid_segment_gap(object->mesh, point_in(&object->frame, a), point_in(&object->frame, b),
                             most);
}

solid_hit checked_room_cast(const checked_room *room, point3 a, point3 b, double inset,
                            object_slot *slot) {
    solid_hit first = {2, 0};
    double length = point_distance(a, b);
    for (object_slot i = 0; i < room->count; i++) {
        const checked_object *object = &room->objects[i];
        if (!object->barrier || !is_near(object, a, length))
            continue;
        solid_hit hit = solid_cast(object->mesh, point_in(&object->frame, a),
                                   point_in(&object->frame, b), inset);
        // What is flush with the floor is on top of it.
        if (hit.share <= 1 && hit.share < first.share + (*slot ? 0 : 1e-4 / length)) {
            first = hit;
            *slot = i;
        }
    }
    return first;
}

static bool crosses(const checked_object *object, point3 from, point3 to) {
    return solid_cast(object->mesh, from, to, 1e-4).share <= 1;
}

// Whether a point that went from `was` to `is` passed through the object. That moved first, and
// either took the point along or left it.
static bool passes_through(const checked_object *object, point3 was, point3 is) {
    point3 from = point_in(&object->last_frame, was);
    point3 to = point_in(&object->frame, is);
    double turned = 0;
    for (int axis = 0; axis < 3; axis++)
        turned += point_distance(object->frame.axes[axis], object->last_frame.axes[axis]);
    if (turned > MOST_TURN || !is_near(object, is, point_distance(from, to)) ||
        !crosses(object, from, to))
        return false;
    if (solid_segment_gap(object->mesh, from, from, ON_SURFACE) < ON_SURFACE)
        return false;
    point3 left = point_in(&object->frame, was);
    return crosses(object, from, left) || crosses(object, left, to);
}

// A joint may pass through its frame, and through other joints. Nothing else may.
static void check_object(checked_room *room, object_slot slot, double seconds) {
    const checked_object *object = &room->objects[slot];
    const object_state *state = state_in(room, slot);
    if (state->joint || !state->solid || !object->mesh->faces.count ||
        !world_object_changed(room->world, slot))
        return;
    // Its middle may be in a hole, and a corner may swing round an edge, so both have to pass.
    point3 corner = ((const face3 *)object->mesh->faces.items)->corner[0];
    point3 was = point_from(&object->last_frame, corner);
    // A hand that starts again from the head brings what it holds.
    bool swept = !object->put && seconds > 0 && !state_in(room, root_of(room, slot))->holder &&
                 !object->view.holder && !carrier_is_hand(state->carrier);
    for (object_slot i = 0; i < room->count; i++) {
        const checked_object *other = &room->objects[i];
        if (!other->barrier || !(object->moved || other->moved) ||
            root_of(room, i) == root_of(room, slot))
            continue;
        if (is_near(other, object->centre, object->radius) &&
            solid_cuts_in(i ? other->mesh : &room->audited->for_heads, &other->frame, object->mesh,
                          &object->frame))
            checked_room_fault(room, FAULT_CROSSING, i, point_to_vec(object->centre),
                               "it is cut by object", slot);
        else if (swept && passes_through(other, was, point_from(&object->frame, corner)) &&
                 passes_through(other, point_from(&object->last_frame, object->middle),
                                object->centre))
            checked_room_fault(room, FAULT_CROSSING, i, point_to_vec(object->centre),
                               "it was passed through by object", slot);
    }
}

// ---- Users

static double axis_bottom(const checked_room *room) {
    const walk_settings *walk = &room->audited->baked->walk;
    return walk->step + STEP_ALLOWANCE + walk->radius;
}

static void axis_at(const checked_room *room, vec3 feet, float height, point3 axis[2]) {
    axis[0] = point_raised(point_of_vec(feet), axis_bottom(room));
    axis[1] = point_raised(point_of_vec(feet),
                           fmax(height - room->audited->baked->walk.radius, axis_bottom(room)));
}

static void check_depth(checked_user *user, object_slot slot, double depth, const char *what) {
    audit_result *result = user->room->result;
    result->deepest = fmax(result->deepest, depth);
    if (!(depth <= allowance(user->feet)))
        checked_room_fault(user->room, FAULT_CROSSING, slot, user->feet, what, depth);
}

static void check_body(checked_user *user, object_slot slot, const point3 was[2],
                       const point3 is[2], bool swept) {
    const checked_object *object = &user->room->objects[slot];
    met_object *met = &user->met[slot];
    double radius = user->room->audited->baked->walk.radius;
    bool still = pose_equal(met->at, object->at);
    if (!met->barrier) {
        point3 head =
            point_of_vec(users_find(user->room->world, user->id)->user->state.rig.head.position);
        met->barrier = gap_to(object, is[0], is[1], radius) >= radius &&
                       gap_to(object, head, head, HEAD_SIZE) >= HEAD_SIZE;
        return;
    }
    if (!still || !swept)
        check_depth(user, slot, radius - gap_to(object, is[0], is[1], radius),
                    "a body is inside it by");
    double travel =
        point_distance(was[0], is[0]) + point_distance(met->frame.origin, object->frame.origin);
    if (!swept || !is_near(object, is[0], BODY_MAX_HEIGHT + travel) ||
        (!still && turn_between(met->at.rotation, object->at.rotation) > MOST_TURN))
        return;
    point3 way[4] = {point_in(&met->frame, was[0]), point_in(&met->frame, was[1]),
                     point_in(&object->frame, is[0]), point_in(&object->frame, is[1])};
    radius *= still ? 1 : 0.5;
    check_depth(user, slot, radius - solid_swept_gap(object->mesh, way, radius),
                "a body went through it by");
}

static void notice(body_observer *self, vec3 feet, float height, bool swept) {
    checked_user *user = (checked_user *)self;
    checked_room *room = user->room;
    look_at_objects(room);
    point3 was[2];
    point3 is[2];
    axis_at(room, user->feet, min_f(height, user->height), was);
    axis_at(room, feet, height, is);
    // A body that only shrinks is within what has been checked.
    bool known = swept && vec_equal(user->feet, feet) && height <= user->height;
    if (swept)
        room->result->counts[COUNT_MILLIMETRES] +=
            (uint64_t)lround(1000 * point_distance(was[0], is[0]));
    room->result->counts[COUNT_SUB_MOVES] += !known;
    user->feet = feet;
    user->height = height;
    for (object_slot slot = 0; slot < room->count; slot++) {
        const checked_object *object = &room->objects[slot];
        met_object *met = &user->met[slot];
        bool still = pose_equal(met->at, object->at);
        met->barrier &= object->barrier;
        if (object->barrier && !(known && still && met->barrier))
            check_body(user, slot, was, is, swept);
        if (still)
            continue;
        met->at = object->at;
        met->frame = object->frame;
    }
}

// After an input the head has been swept from the body. Otherwise it has only been carried.
static void check_head(checked_user *user, const rig *rig, bool stepped, bool carried) {
    checked_room *room = user->room;
    point3 head = point_of_vec(rig->head.position);
    point3 neck = point_of_vec(user->feet);
    neck.y += fmin(fmax(rig->tracked_head.y - neck.y, axis_bottom(room)), user->height - HEAD_SIZE);
    for (object_slot slot = 0; slot < room->count; slot++) {
        const checked_object *object = &room->objects[slot];
        if (!user->met[slot].barrier)
            continue;
        check_depth(user, slot,
                    HEAD_SIZE -
                        gap_to(object, stepped && !object->handled ? neck : head, head, HEAD_SIZE),
                    "a head is inside it by");
        if (carried && object->moved && !object->put &&
            passes_through(object, point_of_vec(user->seen.head.position), head))
            checked_room_fault(room, FAULT_CROSSING, slot, user->feet,
                               "it went through the head of user", user->id);
    }
}

static double hand_gap(const checked_object *object, const hand_view *hand, double most) {
    point3 wrist = point_of_vec(hand->joints[0]);
    if (!hand->tracked || gap_to(object, wrist, wrist, HAND_SIZE + most) >= HAND_SIZE + most)
        return most;
    for (int joint = 0; joint < HAND_JOINTS; joint++) {
        double radius = skeleton_radius(joint);
        most = gap_to(object, point_of_vec(hand->joints[skeleton_parent(joint)]),
                      point_of_vec(hand->joints[joint]), most + radius) -
               radius;
    }
    return most;
}

static void check_hand(checked_user *user, hand_side side, const hand_view *is, bool carried) {
    checked_room *room = user->room;
    const hand_view *was = &user->seen.hands[side];
    const proxy *proxy = &users_find(room->world, user->id)->user->state.hands[side].proxy;
    for (object_slot slot = 0; slot < room->count; slot++) {
        const checked_object *object = &room->objects[slot];
        bool *overtaken = &user->met[slot].in_hand[side];
        *overtaken |= object->handled || object->put;
        if (!object->barrier || !is->tracked || is_part_of(room, (object_slot)is->holding, slot))
            continue;
        double depth = -hand_gap(object, is, *overtaken ? HAND_DEPTH : 0);
        if (*overtaken)
            *overtaken = depth > -HAND_DEPTH / 2 || proxy_ignores(proxy, slot);
        else if (depth > HAND_DEPTH)
            checked_room_fault(room, FAULT_CROSSING, slot, is->joints[0], "a hand is inside it by",
                               depth);
        else if (carried && was->tracked &&
                 passes_through(object, point_of_vec(was->joints[0]), point_of_vec(is->joints[0])))
            checked_room_fault(room, FAULT_CROSSING, slot, is->joints[0],
                               "it went through a hand of user", user->id);
    }
}

// Whether anything but `except` is within `reach` of the legs.
static bool has_footing(const checked_user *user, object_slot first, object_slot except) {
    const checked_room *room = user->room;
    point3 feet = point_of_vec(user->feet);
    double reach = room->audited->baked->walk.radius + SOLE;
    for (object_slot slot = first; slot < room->count; slot++)
        if (slot != except && room->objects[slot].barrier &&
            gap_to(&room->objects[slot], feet, point_raised(feet, axis_bottom(room)), reach) <
                reach)
            return true;
    return false;
}

// One who does nothing keeps their place on a deck, until something else takes their feet.
static void check_ride(checked_user *user, bool stepped) {
    checked_room *room = user->room;
    point3 feet = point_of_vec(user->feet);
    if (user->deck && !stepped && room->objects[user->deck].barrier) {
        const checked_object *deck = &room->objects[user->deck];
        point3 place = point_from(&deck->frame, user->on_deck);
        double slip = point_distance(place, feet);
        if (slip <= MOST_SLIP)
            return;
        // Feet that only sink or rise stay on a deck that tilts.
        bool lifted = feet.y > place.y + MOST_SLIP / 2;
        if (!has_footing(user, !lifted, user->deck) &&
            deck->frame.axes[1].y > room->audited->baked->min_up)
            checked_room_fault(room, FAULT_RULE, user->deck, user->feet, "its rider slipped by",
                               slip);
    }
    user->deck = 0;
    solid_hit floor = checked_room_cast(room, point_raised(feet, SOLE / 10),
                                        point_raised(feet, -SOLE / 10), 1e-3, &user->deck);
    if (floor.share <= 1)
        user->on_deck = point_in(&room->objects[user->deck].frame, feet);
}

// A body that stands is not sunk in a floor, and has something at its feet or under its capsule.
static void check_footing(checked_user *user) {
    checked_room *room = user->room;
    point3 feet = point_of_vec(user->feet);
    double bottom = axis_bottom(room);
    object_slot slot = 0;
    solid_hit floor =
        checked_room_cast(room, point_raised(feet, bottom), point_raised(feet, -SOLE), 1e-3, &slot);
    double sunk = (bottom + SOLE) * (1 - floor.share) - SOLE;
    bool level =
        floor.up * room->objects[slot].frame.axes[1].y > room->audited->baked->min_up + 0.001;
    for (object_slot i = 0; i < room->count; i++)
        user->met[i].in_legs &= i == slot && sunk > SOLE;
    user->met[slot].in_legs |= sunk > SOLE && !level; // It may yet tilt into a floor.
    if (sunk > SOLE && level && user->met[slot].barrier && !user->met[slot].in_legs)
        checked_room_fault(room, FAULT_CROSSING, slot, user->feet, "the feet are under it by",
                           sunk);
    if (floor.share > 1 && !audit_scene_has_boxes(room->audited) &&
        !has_footing(user, 0, room->count))
        checked_room_fault(room, FAULT_RULE, 0, user->feet, "nothing bears user", user->id);
}

static void check_user(checked_user *user, bool commanded) {
    checked_room *room = user->room;
    const user_state *state = &users_find(room->world, user->id)->user->state;
    // If the solver made a move and did not report it, it is checked as a straight one.
    notice(&user->observer, state->rig.body.feet, state->rig.body.height, true);
    bool stepped = state->seq != user->seq;
    avatar_view now;
    world_view_avatar(room->world, user->id, &now);
    bool jumped = commanded && !state->rig.anchored;
    // A command may take them a long way round.
    bool carried = !stepped && !commanded;
    check_head(user, &state->rig, stepped, carried);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        check_hand(user, side, &now.hands[side], carried);
    // A climber's legs hang through an edge, and rise out of it only where there is headroom.
    for (object_slot slot = 0; slot < room->count; slot++)
        user->met[slot].in_legs |=
            state->rig.climb.mode || room->objects[slot].handled || room->objects[slot].put;
    if (state->rig.body.grounded && !state->rig.climb.mode) {
        check_footing(user);
        check_ride(user, stepped || jumped);
    } else {
        user->deck = 0;
    }
    uint64_t *counts = room->result->counts;
    uint32_t moves = state->seq - user->seq;
    counts[COUNT_MOVES] += moves;
    counts[COUNT_RIDDEN] += room->objects[now.ground].moved ? moves : 0;
    counts[COUNT_BOARDINGS] += now.ground && now.ground != user->seen.ground && !jumped;
    counts[COUNT_LADEN] +=
        now.hands[HAND_LEFT].holding || now.hands[HAND_RIGHT].holding ? moves : 0;
    user->seen = now;
    user->seq = state->seq;
}

// ---- Machines

static bool has_event(const checked_room *room, object_slot slot, event_kind kind,
                      event_reason reason) {
    size_t count;
    const step_event *events = world_events(room->world, &count);
    for (size_t i = 0; i < count; i++)
        if (events[i].slot == slot && events[i].kind == kind && events[i].reason == reason)
            return true;
    return false;
}

// Users have moved on since the machine did, so this goes by where they were.
static bool may_be_stopped(const checked_room *room, object_slot part, double margin) {
    const checked_object *object = &room->objects[part];
    for (const checked_user *user = room->users; user < room->users + ROOM_USERS; user++) {
        point3 feet = point_of_vec(user->seen.feet);
        point3 head = point_of_vec(user->seen.head.position);
        double reach = room->audited->baked->walk.radius + margin;
        if ((object_slot)user->seen.ground == part ||
            gap_to(object, feet, point_raised(feet, BODY_MAX_HEIGHT), reach) < reach ||
            gap_to(object, head, head, reach) < reach ||
            hand_gap(object, &user->seen.hands[HAND_LEFT], margin) < margin - 1e-9 ||
            hand_gap(object, &user->seen.hands[HAND_RIGHT], margin) < margin - 1e-9)
            return true;
        // A hand that is closed stays where it was, unseen.
        for (const hand *hand = users_find(room->world, user->id)->user->state.hands,
                        *end = hand + HAND_SIDES;
             hand < end; hand++)
            if (hand->placed &&
                is_near(object, point_of_vec(hand->proxy.form.palm.position), HAND_SIZE))
                return true;
    }
    for (object_slot slot = 1; slot < room->count; slot++) {
        const checked_object *other = &room->objects[slot];
        point3 was = point_from(&other->last_frame, other->middle);
        if (!state_in(room, slot)->joint &&
            (other->view.carrier == (object_id)part ||
             gap_to(object, was, was, other->radius + margin) < other->radius + margin))
            return true;
    }
    return room->audited->loaded->description.objects[part - 1].joint.collide;
}

// A powered joint goes at its speed, or says that it is blocked, and then has a reason to be.
static void check_machine(checked_room *room, object_slot slot, object_view now, double seconds) {
    checked_object *object = &room->objects[slot];
    const source_joint *joint = &room->audited->loaded->description.objects[slot - 1].joint;
    bool blocked = has_event(room, slot, EVENT_STOP, REASON_BLOCKED);
    room->result->counts[COUNT_BLOCKED] += blocked;
    bool reason = !blocked;
    for (object_slot part = 1; !reason && part < room->count; part++)
        reason =
            is_part_of(room, slot, part) && may_be_stopped(room, part, NEAR_MISS + 5 * seconds);
    if (!reason)
        checked_room_fault(room, FAULT_RULE, slot, now.pose.position, "nothing stopped it, at",
                           now.value);
    if (!object->view.running)
        return;
    double due = fmin(joint->speed * unit_of(joint) * seconds,
                      fabsf(object->view.target - object->view.value));
    double made = fabsf(now.value - object->view.value);
    bool loops = object->view.target > joint->max && joint->loops;
    // The way back to the start is as quick as its strokes allow.
    bool rewound = loops && (now.value < object->view.value || now.value > joint->max);
    bool arrived = fabsf(object->view.target - now.value) < ARRIVED && made <= due &&
                   (has_event(room, slot, EVENT_STOP, REASON_ARRIVED) ||
                    has_event(room, slot, EVENT_STOP, REASON_MIN) ||
                    has_event(room, slot, EVENT_STOP, REASON_MAX));
    bool on_time = rewound || arrived || fabs(made - due) < 1e-4;
    if (!on_time && (made > due || (!blocked && !(loops && object->waits))))
        checked_room_fault(room, FAULT_RULE, slot, now.pose.position,
                           "it left its speed with no event, by", made - due);
    object->waits = loops && (blocked || (object->waits && (!on_time || rewound)));
}

// Only a hand's last move of a tick is on record.
static bool may_have_pushed(const checked_user *user, object_slot slot) {
    const user_state *state = &users_find(user->room->world, user->id)->user->state;
    const checked_object *object = &user->room->objects[slot];
    for (const hand *hand = state->hands; hand < state->hands + HAND_SIDES; hand++) {
        point3 wrist = point_of_vec(hand->proxy.form.palm.position);
        if (hand->moved == slot || (state->seq - user->seq > 1 && hand->placed && object->moved &&
                                    gap_to(object, wrist, wrist, HAND_SIZE) < HAND_SIZE))
            return true;
    }
    return false;
}

static bool is_handled(const checked_room *room, object_slot slot) {
    for (; slot; slot = state_in(room, slot)->parent) {
        const source_joint *joint = &room->audited->loaded->description.objects[slot - 1].joint;
        const object_view *was = &room->objects[slot].view;
        const object_state *is = state_in(room, slot);
        if (!is->joint || (joint->speed > 0 && !joint->has_spring))
            continue;
        double spring = joint->spring * unit_of(joint);
        bool by_hand = (!joint->has_spring && is->value != was->value) || is->holder ||
                       was->holder || fabs(is->value - spring) > fabs(was->value - spring);
        for (const checked_user *user = room->users; user < room->users + ROOM_USERS; user++)
            by_hand |= may_have_pushed(user, slot);
        if (by_hand)
            return true;
    }
    return false;
}

void checked_room_check(checked_room *room, double seconds) {
    look_at_objects(room);
    for (object_slot slot = 1; slot < room->count; slot++) {
        checked_object *object = &room->objects[slot];
        object_view now = world_view_object(room->world, slot);
        object->put =
            has_event(room, slot, EVENT_RESPAWN, REASON_NONE) || now.socket != object->view.socket;
        object->handled = seconds > 0 && is_handled(room, slot);
        check_object(room, slot, seconds);
        if (now.jointed && seconds > 0)
            check_machine(room, slot, now, seconds);
    }
    for (checked_user *user = room->users; user < room->users + ROOM_USERS; user++)
        check_user(user, seconds == 0);
    for (object_slot slot = 1; slot < room->count; slot++) {
        checked_object *object = &room->objects[slot];
        object->view = world_view_object(room->world, slot);
        object->last_frame = object->frame;
        object->moved = false;
    }
}

bool checked_room_has_space(const checked_room *room, point3 centre, double radius) {
    for (object_slot slot = 0; slot < room->count; slot++)
        if (gap_to(&room->objects[slot], centre, centre, radius) < radius)
            return false;
    for (object_slot slot = 0; slot < room->count; slot++) {
        const checked_object *object = &room->objects[slot];
        if (slot && !object->barrier && is_near(object, centre, radius))
            return false;
    }
    return true;
}

static checked_object start_object(const audit_scene *audited, object_slot slot) {
    const solid *mesh =
        (const solid *)audited->shapes.items + audited->loaded->description.objects[slot - 1].mesh;
    double low[3];
    double high[3];
    scene_object_bounds(audited->loaded, slot, low, high);
    point3 corner = {low[0], low[1], low[2]};
    point3 middle = point_between(corner, (point3){high[0], high[1], high[2]}, 0.5);
    return (checked_object){
        .mesh = mesh, .middle = middle, .radius = point_distance(corner, middle) + SOLE};
}

void checked_room_open(checked_room *room, const audit_scene *audited, uint64_t number,
                       audit_result *result) {
    *room = (checked_room){.audited = audited,
                           .result = result,
                           .number = number,
                           .world = must(world_create(audited->loaded))};
    room->count = world_object_count(room->world) + 1;
    room->objects = must(calloc(room->count, sizeof *room->objects));
    room->objects[0] = (checked_object){.mesh = &audited->for_bodies,
                                        .radius = INFINITY,
                                        .at = POSE_IDENTITY,
                                        .frame = frame_of_pose(POSE_IDENTITY),
                                        .barrier = true};
    for (object_slot slot = 1; slot < room->count; slot++)
        room->objects[slot] = start_object(audited, slot);
    look_at_objects(room);
    for (object_slot slot = 0; slot < room->count; slot++)
        room->objects[slot].last_frame = room->objects[slot].frame;
    for (checked_user *user = room->users; user < room->users + ROOM_USERS; user++) {
        *user = (checked_user){.observer = {notice},
                               .room = room,
                               .id = world_join(room->world, (join_options){0}),
                               .met = must(calloc(room->count, sizeof *user->met))};
        world_user *joined = users_find(room->world, user->id)->user;
        joined->cache.rig.observer = &user->observer;
        notice(&user->observer, joined->state.rig.body.feet, joined->state.rig.body.height, false);
    }
    checked_room_check(room, 0);
}

void checked_room_close(checked_room *room) {
    for (checked_user *user = room->users; user < room->users + ROOM_USERS; user++)
        free(user->met);
    free(room->objects);
    world_free(room->world);
}
