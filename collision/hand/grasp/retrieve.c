#include "collision/hand/grasp/retrieve.h"

#include <stddef.h>

#include "collision/hand/hold.h"
#include "collision/object/object_sweep.h"
#include "collision/object/pathfind.h"

#define NEAR_ENOUGH 0.03F
#define LOWEST_START 0.8F // Below the shoulder: the hands set out from no lower than the hips.
#define NOWHERE 1e30F

enum {
    EFFORT_TO_USER = 300,
    EFFORT_TO_HAND = 200,
    PLAIN_STARTS = 2, // From the shoulder, and from the height of the hand.
    MOST_STARTS = 6,
    MOST_POINTS = 2 * BREADCRUMBS_MOST + 1,
};

// The hands that are on the object, in its frame.
typedef struct {
    capsule links[HAND_SIDES * HAND_JOINTS];
    int link_count;
    vec3 palms[HAND_SIDES];
    int palm_count;
} holders;

float retrieve_lag(const hand_context *context, hand_side side, pose at, pose wish) {
    const hand *carrier = &context->hands[side];
    vec3 palm = pose_unapply(carrier->in_palm, (vec3){0, 0, 0});
    return max_f(vec_distance(pose_apply(at, palm), pose_apply(wish, palm)),
                 vec_distance(cargo_middle(context->all, carrier->holding, at),
                              cargo_middle(context->all, carrier->holding, wish)));
}

static void list_holders(const hand_context *context, object_slot slot, holders *found) {
    found->link_count = found->palm_count = 0;
    for (const hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (on->holding != slot)
            continue;
        hand_form form = on->proxy.form;
        form.palm = hold_palm(on, POSE_IDENTITY);
        form_links(&form, found->links + found->link_count);
        found->link_count += HAND_JOINTS;
        found->palms[found->palm_count++] = pose_apply(form.palm, form_palm_middle(&form));
    }
}

// Takes the object to the user's chest, where there is most room.
static bool bring_to_user(const hand_context *context, const snag *state, pathfinder *search) {
    const object_state *object = object_at(context->all, search->thing.cargo);
    vec3 chest = vec_raise(context->shoulder, -CHEST_DROP);
    // What has fallen out of the world with its holder is inside nothing, and respawns with them.
    if (object->box.high.y < context->all.baked->lowest && chest.y > context->all.baked->lowest)
        return pathfind_respawn(search, chest);
    vec3 points[MOST_POINTS];
    int count = 0;
    for (int i = breadcrumbs_count(&state->object_way); i-- > 0;)
        points[count++] = state->object_way.points[i];
    for (int i = 0; i < breadcrumbs_count(&state->head_way); i++)
        points[count++] = state->head_way.points[i];
    points[count++] = chest;
    return pathfind_follow(search, points, count);
}

// Whether the hands could be on the object at `at`: in the clear, and on the user's side of walls.
static bool can_hold_at(const hand_context *context, const holders *hands, pathfinder *search,
                        pose at) {
    for (int i = 0; i < hands->palm_count; i++) {
        capsule arm = {context->shoulder, pose_apply(at, hands->palms[i]), JOINT_MAX_RADIUS};
        query_set walls;
        query_set_of_barriers(&walls, context->all, baked_statics(context->all.baked, LAYER_FINE),
                              arm);
        contact met;
        if (query_set_sweep(&walls, (capsule){arm.a, arm.a, arm.radius}, arm.b, arm.b, &met))
            return false;
    }
    pathfind_attach(search, hands->links, hands->link_count);
    bool room = pathfind_has_room(search, at);
    pathfind_attach(search, NULL, 0);
    return room;
}

// Moves the object to one of the places near the body from which the hands may set out with it.
static void go_to_start(const hand_context *context, const holders *hands, pathfinder *search,
                        pose wish, int start) {
    vec3 grip = vec_lerp(hands->palms[0], hands->palms[hands->palm_count - 1], 0.5F);
    vec3 place = context->shoulder;
    if (start % 2)
        place.y = clamp_f(pose_apply(wish, grip).y, place.y - LOWEST_START, place.y);
    if (start >= PLAIN_STARTS)
        pathfind_sidestep(search, pose_apply(wish, search->thing.centre));
    else
        pathfind_turn(search, wish.rotation);
    pathfind_slide(search, vec_sub(place, pose_apply(search->at, grip)));
}

// Returns where the object and the hands come to on their way to `wish`.
static pose set_out(const holders *hands, pathfinder *search, pose wish) {
    pose start = search->at;
    vec3 centre = search->thing.centre;
    pathfind_attach(search, hands->links, hands->link_count);
    // Turning may shift it, or make room for it to go on.
    for (int pass = 0; pass < 2; pass++) {
        pathfind_slide(search, vec_sub(pose_apply(wish, centre), pose_apply(search->at, centre)));
        pathfind_turn(search, wish.rotation);
    }
    pathfind_attach(search, NULL, 0);
    pose end = search->at;
    search->at = start;
    return end;
}

// Finds the pose nearest to `wish` that the hands can take the object to, and returns its lag.
static float bring_to_hand(const hand_context *context, hand_side side, pathfinder *search,
                           pose wish, pose *best) {
    holders hands;
    list_holders(context, search->thing.cargo, &hands);
    search->effort = EFFORT_TO_HAND;
    bool attainable = can_hold_at(context, &hands, search, wish);
    float least = NOWHERE;
    for (int start = 0; start < MOST_STARTS && search->effort > 0; start++) {
        go_to_start(context, &hands, search, wish, start);
        if (can_hold_at(context, &hands, search, search->at)) {
            pose end = set_out(&hands, search, wish);
            float lag = retrieve_lag(context, side, end, wish);
            if (lag < least - NEAR_ENOUGH) {
                least = lag;
                *best = end;
            }
        }
        if (least < NEAR_ENOUGH || (!attainable && least < NOWHERE && start + 1 >= PLAIN_STARTS))
            break;
    }
    return least;
}

static void put(const hand_context *context, hand_side side, pose at) {
    hand *carrier = &context->hands[side];
    object_move(context->all, carrier->holding, at);
    carrier->moved = carrier->holding;
    carrier->struck.object = 0;
    for (hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (on->holding != carrier->holding)
            continue;
        on->proxy.form.palm = hold_palm(on, at);
        on->proxy.touching = proxy_links_on(&on->proxy, on->holding);
        on->proxy.bearing_count = 0;
        on->proxy.pressing = false;
    }
}

retrieve_result retrieve(const hand_context *context, hand_side side, pose laden, pose wish,
                         float to_beat) {
    hand *carrier = &context->hands[side];
    object_state *object = object_at(context->all, carrier->holding);
    // Of an object that is wedged in the scene only the middle is swept, which fits any slot.
    if (object->overlap == OVERLAP_SCENE)
        return RETRIEVE_NO_WAY;
    pathfinder search;
    pathfind_start(&search, context->all, carrier->holding, carrier->snag.tries++, EFFORT_TO_USER);

    // Passengers are moved after the step, and sweeps seat them by the pose that their carrier has.
    pose now = object->pose;
    pose best = now;
    object->pose = laden;
    float lag = bring_to_user(context, &carrier->snag, &search)
                    ? bring_to_hand(context, side, &search, wish, &best)
                    : NOWHERE;
    object->pose = now;

    if (lag == NOWHERE)
        return RETRIEVE_NO_WAY;
    if (lag >= to_beat)
        return RETRIEVE_NO_NEARER;
    put(context, side, best);
    return RETRIEVE_DONE;
}
