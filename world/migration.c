#include "world/migration.h"

#include <string.h>

#include "collision/object/object_sweep.h"
#include "collision/object/weight.h"
#include "collision/scene_change.h"
#include "collision/serialize.h"
#include "scene/assembly.h"
#include "world/enclosure.h"
#include "world/users.h"

// An edit may shift a floor, or what a hand holds, by this much and leave it as it was.
#define SAME_PLACE 0.005F
// A held object that has been restored further off than this was sent back to its first place.
#define MOST_SHIFT 0.25F

// A spawned object may get another slot, so the one that is held goes by its id. The next step
// finds the rest again.
static void forget_slots(hand *hand, const collision_world *collision) {
    hand->holding = (object_slot)object_id_of(collision, hand->holding);
    hand->part = (object_slot)object_id_of(collision, hand->part);
    hand->engagement = (engagement){0};
    hand->waiting = hand->spared = 0;
    hand->proxy = (proxy){.form = hand->proxy.form};
    hand->tracker.history = (pose_history){0};
}

// Turns the slots of what a user stands on or climbs into ids, or back.
static void rename_ground(user_state *user, const collision_world *collision, bool to_ids) {
    climb *climb = &user->rig.climb;
    object_slot *slots[] = {&user->rig.body.ground,
                            &climb->object,
                            &climb->hands[HAND_LEFT].object,
                            &climb->hands[HAND_RIGHT].object,
                            &user->hands[HAND_LEFT].handhold.object,
                            &user->hands[HAND_RIGHT].handhold.object};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        *slots[i] = to_ids ? (object_slot)object_id_of(collision, *slots[i])
                           : object_find(collision, (object_id)*slots[i]);
}

size_t migration_write_grasp(const world *world, user_id user,
                             uint8_t bytes[MIGRATION_MOST_BYTES]) {
    const user_state *holder = &users_find(world, user)->user->state;
    if (!holder->hands[HAND_LEFT].holding && !holder->hands[HAND_RIGHT].holding &&
        !holder->rig.climb.mode)
        return 0;
    user_state copy = *holder;
    copy.seq = copy.rig.body.bump.touching = 0;
    rename_ground(&copy, &world->objects.collision, true);
    for (hand *used = copy.hands; used < copy.hands + HAND_SIDES; used++) {
        if (used->holding || used->handhold.held)
            forget_slots(used, &world->objects.collision);
        else
            *used = (hand){0};
    }
    serial_stream stream = serial_writing(bytes, MIGRATION_MOST_BYTES);
    serialize_count(&stream, &(uint32_t){SERIALIZE_FORMAT}, UINT32_MAX);
    serialize_user(&stream, &copy);
    return stream.at;
}

static bool find_slot(hand *hand, const collision_world *collision) {
    if (!hand->holding)
        return true;
    hand->holding = object_find(collision, (object_id)hand->holding);
    const object_state *object = hand->holding ? object_at(collision, hand->holding) : NULL;
    hand->part = object_find(collision, (object_id)hand->part);
    hand->engagement = (engagement){0};
    return object && !object->locked && (object->joint || !object->socket) &&
           assembly_has(collision, hand->holding, hand->part) &&
           (!object->holder || (!object->joint && object->hand_count < OBJECT_MOST_HOLDERS &&
                                weight_share(collision, hand->holding, 1) > 1));
}

// The world was restored with nothing held, so one that was wedged has been shifted free to fall.
static void put_in_hand(const collision_world *collision, const hand *leader) {
    object_state *object = object_at(collision, leader->holding);
    pose held = pose_compose(leader->proxy.form.palm, leader->in_palm);
    if (object_travel(collision, leader->holding, object->pose, held) < OBJECT_MESH_ERROR)
        return;
    object_move(collision, leader->holding, held);
    object->overlap = object_overlap(collision, leader->holding, held, &(grid_cache){0});
}

static void take_holds(world *world, const user_entry *entry) {
    world_objects *objects = &world->objects;
    const hand *hands = entry->user->state.hands;
    entry->user->in_transit = true;
    user_update_collider(users_context(world, entry, &(event_list){0}));
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        object_slot slot = hands[side].holding;
        if (!slot)
            continue;
        object_state *object = object_at(&objects->collision, slot);
        object->holder = object->holder ? object->holder : entry->id;
        object->hands |= (uint32_t)(object->holder == entry->id) << side;
        object->hand_count++;
        object->fastened &= object->joint;
        if (hands[side].carrying && !object->joint && object->holder == entry->id)
            put_in_hand(&objects->collision, &hands[side]);
        users_note_hold(world, slot);
        dynamics_take(objects->dynamics, slot);
        objects_mark_changed(objects, slot);
    }
}

bool migration_read_grasp(world *world, user_id user, const uint8_t *bytes, size_t size) {
    collision_world collision = world->objects.collision;
    user_state read = {0};
    serial_stream stream = serial_reading(bytes, size);
    uint32_t format = 0;
    serialize_count(&stream, &format, UINT32_MAX);
    if (format < 1 || format > SERIALIZE_FORMAT)
        return false;
    stream.first_format = format == 1;
    serialize_user(&stream, &read);
    if (stream.at != size || read.id != user || !find_slot(&read.hands[HAND_LEFT], &collision) ||
        !find_slot(&read.hands[HAND_RIGHT], &collision))
        return false;
    rename_ground(&read, &collision, false);
    users_find(world, user)->user->state = read;
    take_holds(world, users_find(world, user));
    return true;
}

bool migration_in_zones(const world *world, user_id user) {
    return memcmp(&users_find(world, user)->user->zones, &(zone_marks){0}, sizeof(zone_marks)) != 0;
}

void migration_find_zones(world *world, user_id user) {
    size_t events = world->objects.events.count;
    users_find_zones(world, users_find(world, user));
    world->objects.events.count = events;
}

// ---- To another scene

static bool is_same_shape(const object_shape *a, const object_shape *b) {
    return vec_distance(a->centre, b->centre) + vec_distance(a->half, b->half) +
               vec_distance(a->mass_centre, b->mass_centre) <
           SAME_PLACE;
}

// The id that an object has in the other world, if it is the same there and has only gone `by`.
static object_id find_unchanged(const world *from, const world *to, object_slot slot,
                                const motion *by) {
    object_slot other = slot ? migration_find_namesake(from, to, slot) : 0;
    if (!other)
        return 0;
    collision_world before = from->objects.collision, now = to->objects.collision;
    const object_state *was = object_at(&before, slot), *is = object_at(&now, other);
    bool same = was->joint == is->joint &&
                is_same_shape(object_shape_of(&before, slot), object_shape_of(&now, other)) &&
                object_travel(&now, other, motion_pose(by, was->pose), is->pose) < SAME_PLACE;
    return same ? is->id : 0;
}

static void shift_hand(hand *hand, collision_world before, const motion *by) {
    forget_slots(hand, &before);
    hand_ride(hand, by);
    hand_shift(hand, by);
    hand->moved = hand->turned = hand->works_on = 0;
    hand->push = (push){0};
}

// Gives the hand its object's slot in the other world, and returns whether it can keep hold there.
static bool carry_hand(const world *from, const world *to, user_state *user, hand_side side,
                       const motion *by) {
    hand *hand = &user->hands[side];
    object_id held = find_unchanged(from, to, hand->holding, by);
    object_id part = find_unchanged(from, to, hand->part, by);
    shift_hand(hand, from->objects.collision, by);
    hand->holding = (object_slot)held;
    hand->part = (object_slot)part;
    mesh_bvh walls = baked_statics(to->objects.collision.baked, FILTER_FINE);
    return held && find_slot(hand, &to->objects.collision) &&
           !scene_change_cuts_hand(user, side, &walls);
}

// From one scene's space to the other's, and onto a floor that has risen or sunk.
static motion shift_between(const rig *before, const rig *placed) {
    return motion_between((pose){before->body.feet, QUAT_IDENTITY},
                          (pose){placed->body.feet, QUAT_IDENTITY});
}

// The rig as it was, over the body as it has been placed.
static void carry_rig(rig *placed, const rig *before, const collision_world *collision) {
    motion shift = shift_between(before, placed);
    const motion *by = &shift;
    placed->frame = motion_pose(by, before->frame);
    placed->tracked_head = motion_point(by, before->tracked_head);
    placed->anchored = before->anchored;
    placed->fade = before->fade;
    mesh_bvh walls = baked_statics(collision->baked, FILTER_FINE);
    vec3 head = motion_point(by, before->head.position);
    if (!bvh_overlaps(&walls, (capsule){placed->head.position, head, HEAD_RADIUS / 2}))
        placed->head.position = head;
}

// Whether the user, who has been hung on a ladder, can go on holding that with their own hands.
static bool carry_climb(const world *from, const world *to, user_state *user, const climb *before,
                        const motion *by) {
    climb climb = *before;
    object_slot slot =
        object_find(&to->objects.collision, find_unchanged(from, to, climb.object, by));
    mesh_bvh walls = baked_statics(to->objects.collision.baked, FILTER_FINE);
    if (climb.mode != CLIMB_BY_HAND || !user->rig.climb.mode || user->rig.climb.object != slot ||
        !slot != !climb.object)
        return false;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        handhold *hold = &user->hands[side].handhold;
        if (!hold->held)
            continue;
        if (hold->object != before->object)
            return false;
        hold->object = climb.hands[side].object = slot;
        if (slot)
            continue;
        hold->palm = motion_pose(by, hold->palm);
        hold->point = motion_point(by, hold->point);
        climb.hands[side].anchor = motion_point(by, climb.hands[side].anchor);
        if (!bvh_overlaps(&walls, (capsule){hold->point, hold->point, SAME_PLACE}))
            return false;
    }
    climb.object = slot;
    user->rig.climb = climb;
    return true;
}

static void carry_hands(world *from, world *to, const user_entry *entry) {
    user_state *user = &entry->user->state;
    const user_state *old = &users_find(from, entry->id)->user->state;
    const hand *before = old->hands;
    motion shift = shift_between(&old->rig, &user->rig);
    const motion *by = user->rig.epoch == old->rig.epoch ? &shift : NULL; // Unless they were moved.
    bool climbs = by && carry_climb(from, to, user, &old->rig.climb, by);
    bool keeps[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        keeps[side] = before[side].holding ? by && carry_hand(from, to, user, side, by)
                                           : climbs && before[side].handhold.held;
    if (before[HAND_LEFT].holding && before[HAND_LEFT].holding == before[HAND_RIGHT].holding)
        keeps[HAND_LEFT] = keeps[HAND_RIGHT] = keeps[HAND_LEFT] && keeps[HAND_RIGHT];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        if (keeps[side] && !before[side].holding)
            shift_hand(&user->hands[side], from->objects.collision, by);
        if (keeps[side])
            continue;
        user->hands[side] = (hand){.tracker = before[side].tracker};
        object_slot held = before[side].holding;
        if (held)
            objects_emit(&from->objects,
                         (step_event){.kind = EVENT_RELEASE,
                                      .reason = migration_find_namesake(from, to, held)
                                                    ? REASON_MOVED
                                                    : REASON_REMOVED,
                                      .user = entry->id,
                                      .hand = side,
                                      .slot = held});
    }
    take_holds(to, entry);
}

// The user has rejoined `to`, in the best place that it has for them.
static void carry_body(const world *from, world *to, const user_entry *entry) {
    saved_stance stood = world_save_stance(from, entry->id);
    const user_state *before = &users_find(from, entry->id)->user->state;
    collision_world collision = to->objects.collision;
    user_context user = users_context(to, entry, &(event_list){0});
    rig *rig = &user.state->rig;
    spawn_point place = {rig->body.feet, rig->yaw};
    bool stays =
        vec_length(vec_level(vec_sub(place.feet, baked_from_world(collision.baked, stood.feet)))) <
        SAME_PLACE;
    if (place.yaw != before->rig.yaw) // That of a spawn, which is for the head.
        place.yaw = rig_yaw_to_face(&before->rig, place.yaw);
    *user.state = *before;
    rig_place(rig, &user.cache->rig, &collision, place);
    rig_hang_on(rig, &user.cache->rig, &collision);
    if (stays) {
        carry_rig(rig, &before->rig, &collision);
    } else {
        rig->epoch++;
        objects_emit(
            &to->objects,
            (step_event){.kind = EVENT_MOVED, .reason = REASON_NO_ROOM, .user = entry->id});
    }
    rig->unstuck.has_last_free = false;
    user_update_collider(user);
}

// Leaves the zones that the other scene lacks, and returns the rest as that numbers them.
static zone_marks carry_zones(world *from, const world *to, step_event subject, zone_marks *marks) {
    const scene *before = from->objects.scene, *now = to ? to->objects.scene : NULL;
    zone_marks kept = {0}, carried = {0};
    for (uint32_t zone = 1; now && zone <= before->description.zone_count; zone++) {
        for (uint32_t other = 1; zone_marked(marks, zone) && other <= now->description.zone_count;
             other++) {
            if (strcmp(scene_zone_name(before, zone), scene_zone_name(now, other)) == 0) {
                zone_mark(&kept, zone);
                zone_mark(&carried, other);
            }
        }
    }
    objects_change_zones(&from->objects, subject, marks, kept);
    return carried;
}

static void carry_object_zones(world *from, world *to) {
    for (object_slot slot = 1; slot <= from->objects.collision.object_count; slot++) {
        if (!object_at(&from->objects.collision, slot)->id || from->objects.zones.count == 0)
            continue;
        object_slot other = migration_find_namesake(from, to, slot);
        zone_marks carried = carry_zones(from, other ? to : NULL, (step_event){.slot = slot},
                                         &from->objects.infos[slot - 1].zones);
        if (other) {
            to->objects.infos[other - 1].zones = carried;
            objects_find_zones(&to->objects, other, false);
        }
    }
}

static saved_stance stance_for_edit(const world *world, const user_entry *entry) {
    saved_stance stance = world_save_stance(world, entry->id);
    const baked_scene *baked = world->objects.collision.baked;
    const body *body = &entry->user->state.rig.body;
    stance.edited = true;
    stance.sealed = stance.known &&
                    enclosure_is_sealed(baked, body_middle(&baked->walk, body->feet, body->height),
                                        &(region){0});
    return stance;
}

object_slot migration_find_namesake(const world *from, const world *to, object_slot slot) {
    const object_info *info = &from->objects.infos[slot - 1];
    if (info->own_name)
        return object_find(&to->objects.collision, object_id_of(&from->objects.collision, slot));
    // Most objects keep their place in the file.
    const scene_description *description = &to->objects.scene->description;
    object_slot other = slot <= description->object_count &&
                                strcmp(description->objects[slot - 1].name, info->source->name) == 0
                            ? slot
                            : assembly_find_object(description, info->source->name);
    return object_id_of(&to->objects.collision, other) ? other : 0;
}

// Calls `act` with the slots, in each world, of every object that was in a hand and is still there.
static void for_each_held(const world *from, world *to,
                          void (*act)(const world *, object_slot, world *, object_slot)) {
    for (object_slot slot = 1; slot <= from->objects.collision.object_count; slot++) {
        bool held = object_at(&from->objects.collision, slot)->holder;
        object_slot other = held ? migration_find_namesake(from, to, slot) : 0;
        if (other)
            act(from, slot, to, other);
    }
}

// It was restored as one that falls, and so shifted clear of its neighbours. And it counts as held
// while bodies are placed: a machine that nobody holds would turn out whoever is carrying it.
static void lift_again(const world *from, object_slot slot, world *to, object_slot other) {
    const collision_world *before = &from->objects.collision, *now = &to->objects.collision;
    const object_state *was = object_at(before, slot);
    object_state *is = object_at(now, other);
    is->holder = was->holder;
    dynamics_take(to->objects.dynamics, other);
    if (was->joint || is->joint || is->socket)
        return;
    const double *origin = before->baked->origin;
    vec3 point = was->pose.position;
    pose at = {baked_from_world(now->baked, (double[]){origin[0] + point.x, origin[1] + point.y,
                                                       origin[2] + point.z}),
               was->pose.rotation};
    if (vec_distance(at.position, is->pose.position) > MOST_SHIFT)
        return;
    overlap found = object_overlap(now, other, at, &(grid_cache){0});
    if (found == OVERLAP_SCENE && was->overlap != OVERLAP_SCENE)
        return;
    object_move(now, other, at);
    is->overlap = found;
}

static void clear_holder(const world *from, object_slot slot, world *to, object_slot other) {
    (void)from, (void)slot;
    object_at(&to->objects.collision, other)->holder = 0;
}

static void drop_unless_held(const world *from, object_slot slot, world *to, object_slot other) {
    (void)from, (void)slot;
    if (!object_at(&to->objects.collision, other)->holder)
        dynamics_release(to->objects.dynamics, other);
}

static bool place_users(const world *from, world *to) {
    for_each_held(from, to, lift_again);
    for (size_t i = 0; i < from->users.count; i++) {
        const user_entry *entry = users_at(from, i);
        saved_stance stance = stance_for_edit(from, entry);
        join_options options = {entry->user->spectator, entry->user->state.ghost};
        if (!world_rejoin(to, entry->id, options, &stance))
            return false;
        if (!options.spectator)
            carry_body(from, to, users_at(to, i));
    }
    for_each_held(from, to, clear_holder);
    return true;
}

bool migration_change_scene(world *from, world *to) {
    if (!place_users(from, to))
        return false;
    to->seconds = from->seconds;
    to->tick_seconds = from->tick_seconds;
    for (size_t i = 0; i < from->users.count; i++) {
        world_user *before = users_at(from, i)->user, *user = users_at(to, i)->user;
        user->inputs = before->inputs;
        before->inputs = input_queue_start();
        user->silent_seconds = before->silent_seconds;
        user->state.seq = before->state.seq;
        if (user->spectator)
            continue;
        carry_hands(from, to, users_at(to, i));
        user->zones = carry_zones(from, to, (step_event){.user = user->state.id}, &before->zones);
        if (before->state.rig.anchored || migration_in_zones(to, user->state.id))
            users_find_zones(to, users_at(to, i));
    }
    for_each_held(from, to, drop_unless_held);
    carry_object_zones(from, to);
    return true;
}
