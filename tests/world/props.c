#include "tests/world/props.h"

#include "tests/support/reference.h"

void props_assert_between(double value, double low, double high, int run, const char *name,
                          int line) {
    if (!(value >= low && value <= high))
        ck_abort_msg("line %d, run %d: %s is %g, not from %g to %g", line, run, name, value, low,
                     high);
}

uint32_t props_box(scene_builder *builder, vec3 base, vec3 size) {
    mesh_box(builder_object(builder, base), (vec3){-size.x / 2, 0, -size.z / 2},
             (vec3){size.x / 2, size.y, size.z / 2});
    return (uint32_t)builder->object_count;
}

void props_joint(scene_builder *builder, joint_type type, vec3 axis, double min, double max) {
    builder->objects[builder->object_count - 1].joint =
        (source_joint){.type = type, .axis = {axis.x, axis.y, axis.z}, .min = min, .max = max};
    builder->objects[builder->object_count - 1].push = true;
}

play *props_start(scene_builder builder, int run) {
    play *game = play_start(builder);
    game->dt = (float[]){1.0F / 60, 1.0F / 90, 1.0F / 30}[run % 3];
    game->random.state = run;
    game->objects_may_overtake = true;
    play_join(game);
    return game;
}

acted_hand *props_take(play *game, uint32_t object, vec3 grip) {
    acted_hand *right = story_squeeze(game, game->actors, HAND_RIGHT, grip);
    ck_assert_uint_eq(game->actors->seen.hands[HAND_RIGHT].holding, object);
    return right;
}

void props_move(play *game, vec3 motion, float speed) {
    acted_hand *right = &game->actors->hands[HAND_RIGHT];
    play_reach(game, right, vec_add(right->wrist.position, motion), right->curl[0],
               vec_length(motion) / speed);
}

void props_drop(play *game) {
    acted_hand *right = &game->actors->hands[HAND_RIGHT];
    play_wait(game, 0.2F);
    play_reach(game, right, right->wrist.position, 0, 0.1F);
    right->tracked = false;
}

static double edge_gap(const list *edges, pose place, const list *faces, double least) {
    for (size_t i = 0; i < 3 * edges->count; i++) {
        const vec3 *corners = ((const triangle *)edges->items)[i / 3].corner;
        least =
            reference_distance_within(faces->items, faces->count, pose_apply(place, corners[i % 3]),
                                      pose_apply(place, corners[(i + 1) % 3]), least);
    }
    return least;
}

// Whether an object comes within `gap` of another, or (0) of the scene.
static bool is_within(const play *game, uint32_t one, uint32_t other, double gap) {
    const list *own = &game->plan.objects[one - 1].mesh;
    const list *theirs = other ? &game->plan.objects[other - 1].mesh : &game->plan.statics;
    pose place = pose_relative(other ? play_object(game, other).pose : POSE_IDENTITY,
                               play_object(game, one).pose);
    return edge_gap(own, place, theirs, gap) < gap ||
           edge_gap(theirs, pose_relative(place, POSE_IDENTITY), own, gap) < gap;
}

void props_assert_apart(const play *game) {
    for (uint32_t one = 1; one <= game->plan.object_count; one++)
        for (uint32_t other = 1; other < one; other++)
            if (world_object_changed(game->room, one) && world_object_changed(game->room, other) &&
                is_within(game, one, other, 1e-6))
                ck_abort_msg("object %u cuts object %u in step %u", one, other,
                             (unsigned)world_tick(game->room));
}

bool props_is_borne(const play *game, uint32_t object) {
    for (uint32_t other = 0; other <= game->plan.object_count; other++)
        if (other != object && is_within(game, object, other, 0.003))
            return true;
    return false;
}

void props_settle(play *game) {
    for (int i = 0; (float)i * game->dt < 15 && !world_at_rest(game->room); i++)
        play_step(game);
    ck_assert(world_at_rest(game->room));
    props_assert_apart(game);
}

vec3 props_position(const play *game, uint32_t object) {
    return play_object(game, object).pose.position;
}

float props_upright(const play *game, uint32_t object) {
    return quat_rotate(play_object(game, object).pose.rotation, (vec3){0, 1, 0}).y;
}

bool props_sleeps(play *game, uint32_t object, float seconds) {
    uint64_t changed = world_object_changed(game->room, object);
    play_wait(game, seconds);
    return world_object_changed(game->room, object) == changed;
}
