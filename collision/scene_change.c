#include "collision/scene_change.h"

// All that the body stands on, and that its segments may have met.
static capsule around_body(const walk_settings *walk, vec3 feet, float height) {
    vec3 middle = body_middle(walk, feet, height);
    float tall = max_f(walk->bump_height, height) / 2;
    return (capsule){vec_raise(middle, -tall), vec_raise(middle, tall),
                     max_f(walk->bump_width, walk->bump_length) / 2 + walk->radius};
}

static void feel_again(user_context user) {
    body *body = &user.state->rig.body;
    float fall_speed = body->fall_speed;
    user_find_ground(user);
    // A floor that has come just over the old one is landed on in the next step.
    body->grounded &= !bump_touches(&body->bump, BUMP_DOWN) ||
                      body->bump.hits[BUMP_DOWN].hit.point.y <= body->feet.y + LEVEL_GROUND;
    body->fall_speed = body->grounded ? 0 : fall_speed;
}

bool scene_change_cuts_hand(const user_state *user, hand_side side, const mesh_bvh *triangles) {
    const hand_form *form = &user->hands[side].proxy.form;
    for (int link = 0; link < HAND_JOINTS; link++)
        if (bvh_overlaps(triangles, form_link(form, link)))
            return true;
    return bvh_overlaps(triangles, (capsule){user->rig.head.position, form->palm.position, 0});
}

// The next step tests it afresh.
static void forget_contacts(proxy *proxy) {
    for (int link = 0; link < HAND_JOINTS; link++)
        if (!proxy->contacts[link].object)
            proxy->touching &= ~(1U << link);
    proxy->blocked = 0;
    proxy->bearing_count = 0;
    proxy->pressing = proxy->stalled = proxy->supple = false;
}

static void notice_with_hands(user_context user, layer_set changed) {
    const baked_scene *baked = user.collision.baked;
    box_node tops[2][LAYER_TOP_NODES];
    mesh_bvh either = layers_tree(baked, changed, TREE_FINE, tops[0]);
    mesh_bvh came = layers_tree(baked, changed & ~baked->off, TREE_FINE, tops[1]);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand *hand = &user.state->hands[side];
        if (!hand->placed)
            continue;
        vec3 wrist = hand->proxy.form.palm.position;
        float reach = 2 * HAND_SPAN;
        if (hand->holding)
            reach += 2 * assembly_radius(&user.collision, hand->holding);
        if (bvh_overlaps(&either, (capsule){wrist, wrist, reach}))
            forget_contacts(&hand->proxy);
        // It starts again from the head.
        if (!hand->holding && scene_change_cuts_hand(user.state, side, &came))
            hand->tracked = hand->placed = hand->proxy.has_riders = false;
    }
}

void scene_change_notice(user_context user, layer_set changed) {
    *user.cache = (user_cache){.rig.observer = user.cache->rig.observer};
    const baked_scene *baked = user.collision.baked;
    rig *rig = &user.state->rig;
    box_node tops[LAYER_TOP_NODES];
    mesh_bvh triangles = layers_tree(baked, changed, TREE_BODY, tops);
    if (bvh_overlaps(&triangles, around_body(&baked->walk, rig->body.feet, rig->body.height)))
        feel_again(user);
    // The way out of a pit must not lead to a place that is no longer as it was.
    unstuck *unstuck = &rig->unstuck;
    if (bvh_overlaps(&triangles, around_body(&baked->walk, unstuck->start, rig->body.height)))
        unstuck->start = rig->body.feet;
    if (bvh_overlaps(&triangles, around_body(&baked->walk, unstuck->last_free, rig->body.height)))
        unstuck->has_last_free = false;
    notice_with_hands(user, changed);
}
