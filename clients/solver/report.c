#include "clients/solver/report.h"

#include "clients/solver/parts.h"
#include "collision/hand/palm_support.h"
#include "collision/hand/pick.h"
#include "collision/object/climbable.h"
#include "collision/object/riders.h"
#include "proto/from_view.h"

// A ray at a ladder may well meet the wall behind it.
#define BETWEEN_RUNGS 0.25F

// A tray with more on it shows the rest as the server last told of them.
enum { MOST_IN_HAND = 64 };

typedef struct {
    object_slot slots[MOST_IN_HAND];
    size_t count;
} slot_set;

static void include(slot_set *set, object_slot slot) {
    for (size_t i = 0; i < set->count; i++)
        if (set->slots[i] == slot)
            return;
    if (slot && set->count < MOST_IN_HAND)
        set->slots[set->count++] = slot;
}

void report_points(map_writer *map, const char *key, const baked_scene *baked, const vec3 *points,
                   size_t count) {
    double numbers[3 * HAND_JOINTS];
    count = count < HAND_JOINTS ? count : HAND_JOINTS;
    for (size_t i = 0; i < count; i++)
        proto_point_from_view(&numbers[3 * i], points[i], baked->origin);
    writer_coordinates(map, key, numbers, 3 * count);
}

void report_contact(map_writer *map, const collision_world *collision, const contact *met) {
    vec3 normal = met->hit.normal;
    report_points(map, "point", collision->baked, &met->hit.point, 1);
    writer_floats(map, "normal", (float[]){normal.x, normal.y, normal.z}, 3);
    writer_id(map, "object", object_id_of(collision, met->object));
}

static void write_object(byte_buffer *out, const collision_world *collision, object_slot slot,
                         pose at) {
    object_view view = object_show(collision, slot);
    view.pose = at;
    proto_object placed = proto_object_from_view(view.id, &view, NULL, collision->baked->origin);
    plain_state_object(out, &placed);
}

static void write_in_hand(byte_buffer *out, const predicted_state *shown) {
    slot_set set = {.count = 0};
    for (const hand *hand = shown->user.hands; hand < shown->user.hands + HAND_SIDES; hand++) {
        include(&set, hand->holding);
        include(&set, hand->moved);
        include(&set, hand->engagement.joint);
        // A hook draws both its trolley and its bridge along.
        for (object_slot above = hand->holding;
             above && (above = object_at(&shown->collision, above)->parent);)
            if (pick_joint_obeys(&shown->collision, above) &&
                !object_at(&shown->collision, above)->holder)
                include(&set, above);
    }
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *hand = &shown->user.hands[side];
        carrier_ref carrier = hand->holding         ? carrier_of_object(hand->holding)
                              : palm_is_solid(hand) ? carrier_of_hand(shown->user.id, side)
                                                    : 0;
        for (object_slot slot = 0;
             carrier && (slot = riders_next(&shown->collision, carrier, slot));)
            include(&set, slot);
    }
    plain_state_objects(out, set.count);
    for (size_t i = 0; i < set.count; i++)
        write_object(out, &shown->collision, set.slots[i],
                     object_at(&shown->collision, set.slots[i])->pose);
}

static void write_flying(map_writer *map, const predictor *predictor) {
    const ballistic_object *items = predictor->ballistics.items;
    size_t count = 0;
    for (int i = 0; i < BALLISTICS_MOST; i++)
        count += items[i].object != 0;
    writer_list(map, "flying", count);
    for (int i = 0; i < BALLISTICS_MOST; i++) {
        if (!items[i].object)
            continue;
        map_writer entry = writer_map(map->out);
        writer_key(&entry, "object");
        write_object(map->out, &predictor->shown->collision, items[i].object,
                     ballistics_pose(&items[i], &predictor->shown->collision));
        if (items[i].landed > 0)
            writer_float(&entry, "landed", items[i].landed);
    }
}

static void write_touched(map_writer *map, const char *key, const collision_world *collision,
                          const hand *hand) {
    slot_set set = {.count = 0};
    for (int link = 0; link < HAND_JOINTS && hand->tracked; link++)
        if (hand->proxy.touching >> link & 1 &&
            object_id_of(collision, hand->proxy.contacts[link].object))
            include(&set, hand->proxy.contacts[link].object);
    writer_list(map, key, set.count);
    for (size_t i = 0; i < set.count; i++)
        writer_put_whole(map->out, object_id_of(collision, set.slots[i]));
}

static bool is_powered(const collision_world *collision, object_slot slot) {
    return object_at(collision, slot)->joint && object_model_of(collision, slot)->joint.powered;
}

static void write_machines(map_writer *map, const collision_world *collision) {
    size_t count = 0;
    for (uint32_t i = 0; i < collision->joint_count; i++)
        count += is_powered(collision, collision->joints[i]);
    writer_list(map, "machines", count);
    for (uint32_t i = 0; i < collision->joint_count; i++) {
        const object_state *object = object_at(collision, collision->joints[i]);
        if (!is_powered(collision, collision->joints[i]))
            continue;
        quat q = object->local.rotation;
        double numbers[PROTO_POSE] = {0, 0, 0, q.x, q.y, q.z, q.w};
        proto_point_from_view(numbers, object->local.position,
                              object->parent ? (double[3]){0} : collision->baked->origin);
        map_writer entry = writer_map(map->out);
        writer_id(&entry, "id", object->id);
        writer_float(&entry, "value", object->value);
        writer_doubles(&entry, "pose", numbers, PROTO_POSE);
    }
}

static void write_shared(map_writer *map, const predicted_state *shown) {
    const hand *hands = shown->user.hands;
    const hand *leaders[HAND_SIDES];
    size_t count = 0;
    for (const hand *hand = hands; hand < hands + HAND_SIDES; hand++)
        if (hand->carrying && object_is_shared(object_at(&shown->collision, hand->holding)))
            leaders[count++] = hand;
    writer_list(map, "shared", count);
    for (size_t i = 0; i < count; i++) {
        const object_state *object = object_at(&shown->collision, leaders[i]->holding);
        float share = hands[HAND_LEFT].holding == hands[HAND_RIGHT].holding ? 0.5F : 1;
        vec3 lead = {0, 0, 0};
        for (const hand *hand = hands; hand < hands + HAND_SIDES; hand++)
            if (hand->holding == leaders[i]->holding)
                lead = vec_mad(lead,
                               vec_sub(pose_apply(hold_goal(hand), hand->grip),
                                       pose_apply(object->pose, hand->grip)),
                               share);
        map_writer entry = writer_map(map->out);
        writer_id(&entry, "id", object->id);
        writer_floats(&entry, "lead", (float[]){lead.x, lead.y, lead.z}, 3);
    }
}

void report_view(byte_buffer *out, const predictor *predictor) {
    const predicted_state *shown = predictor->shown;
    const double *origin = shown->collision.baked->origin;
    rig_view standing = user_show_rig(&shown->user);
    proto_rig placed = proto_rig_from_view(&standing, origin);
    avatar_view view;
    user_show(&shown->user, &shown->collision, &view);
    proto_avatar avatar;
    proto_avatar_from_view(&avatar, &view, DETAIL_JOINTS, origin);

    writer_put_array(out, 2);
    plain_state_opening(out, predictor->tick, &placed, plain_state_body_keys(&avatar));
    plain_state_body(out, &avatar);
    plain_state_users(out, 0);
    write_in_hand(out, shown);

    map_writer more = writer_map(out);
    write_flying(&more, predictor);
    write_machines(&more, &shown->collision);
    write_shared(&more, shown);
    map_writer touched = writer_inner(&more, "touched");
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        write_touched(&touched, names_of_hands[side], &shown->collision, &shown->user.hands[side]);
}

void report_ray(byte_buffer *out, predictor *predictor, const double from[3], vec3 direction,
                float range) {
    const collision_world *collision = &predictor->shown->collision;
    query_set near;
    query_set_start(&near, collision, baked_statics(collision->baked, FILTER_FINE));
    for (object_slot slot = 1; slot <= collision->object_count; slot++)
        if (object_at(collision, slot)->solid &&
            object_at(collision, slot)->holder != predictor->shown->user.id)
            query_set_add(&near, slot);
    for (const hand *hand = predictor->shown->user.hands;
         hand < predictor->shown->user.hands + HAND_SIDES; hand++)
        if (hand->holding && !object_at(collision, hand->holding)->joint)
            query_set_remove_parts(&near, hand->holding);
    contact hits[2];
    map_writer map = writer_map(out);
    vec3 origin = baked_from_world(collision->baked, from);
    predictor_missed(predictor);
    parts_peeking = true;
    bool met = query_set_line(&near, origin, direction, range, 0, hits) & 1;
    parts_peeking = false;
    // Only a part that is missing before the hit matters.
    if (parts_take_miss())
        query_set_line(&near, origin, direction, hits[0].hit.distance, 0, (contact[2]){0});
    if (parts_take_miss()) {
        writer_flag(&map, "missing", true);
    } else if (met) {
        report_contact(&map, collision, &hits[0]);
        writer_float(&map, "distance", hits[0].hit.distance);
        vec3 point = hits[0].hit.point;
        climbables_gather(&near, collision, point, BETWEEN_RUNGS);
        if (query_set_overlaps(&near, (capsule){point, point, BETWEEN_RUNGS}))
            writer_flag(&map, "climb", true);
    }
}

void report_teleport(byte_buffer *out, predictor *predictor, const double to[3]) {
    const collision_world *collision = &predictor->shown->collision;
    rig trial = predictor->shown->user.rig;
    trial.teleport_wait = 0;
    user_input input = {.head = {pose_unapply(trial.frame, trial.tracked_head), QUAT_IDENTITY},
                        .has_teleport = true,
                        .teleport = {to[0], to[1], to[2]}};
    predictor_missed(predictor);
    rig_outcome outcome = rig_step(&trial, &predictor->cache.rig, collision, &input, INPUT_MIN_DT);
    map_writer map = writer_map(out);
    if (predictor_missed(predictor)) {
        writer_flag(&map, "missing", true);
        outcome = (rig_outcome){.refusal = REASON_NONE};
    }
    if (outcome.jumped)
        report_points(&map, "feet", collision->baked, &trial.body.feet, 1);
    else
        writer_doubles(&map, "feet", to, 3);
    writer_text(&map, "refusal", names_event_reason(outcome.refusal));
}
