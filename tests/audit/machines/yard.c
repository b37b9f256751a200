#include "tests/audit/machines/yard.h"

#include "tests/audit/draft.h"
#include "tests/audit/must.h"
#include "tests/audit/shapes.h"

#define ALONG_X ((vec3){1, 0, 0})
#define UP ((vec3){0, 1, 0})
#define ALONG_Z ((vec3){0, 0, 1})

static void scenery(draft *yard, vec3 low, vec3 high) {
    mesh_box(&yard->scenery.statics, low, high);
}

// An open deck in a shaft, and a cage with a gate. Both serve a gallery, and go on too far toward
// the roof over it.
static void add_lifts(draft *yard) {
    scenery(yard, (vec3){-12, 2.8F, -9.98F}, (vec3){-5, 3, -8});
    scenery(yard, (vec3){-12, 4.9F, -12}, (vec3){-8.9F, 5, -8});
    scenery(yard, (vec3){-8.98F, 0, -12}, (vec3){-8.9F, 4.9F, -10});
    scenery(yard, (vec3){-11.1F, 0, -12}, (vec3){-11.02F, 4.9F, -10});
    draft_box(yard, "lift", NULL, (vec3){-10, -0.1F, -11}, (vec3){2, 0.1F, 2})->joint =
        draft_joint(JOINT_SLIDER, UP, -0.3, 4.2, 1.5);

    draft_box(yard, "cage", NULL, (vec3){-7, 0, -10.8F}, (vec3){1.6F, 0.05F, 1.6F})->joint =
        draft_joint(JOINT_SLIDER, UP, 0, 2.95, 1);
    list *cage = draft_mesh(yard);
    mesh_box(cage, (vec3){-0.8F, 2.2F, -0.8F}, (vec3){0.8F, 2.25F, 0.8F});
    mesh_sheet(cage, (vec3){-0.8F, 0, -0.8F}, (vec3){1.6F, 0, 0}, (vec3){0, 2.2F, 0}, 1);
    for (int side = -1; side <= 1; side += 2)
        mesh_sheet(cage, (vec3){0.8F * (float)side, 0, -0.8F}, (vec3){0, 0, 1.6F},
                   (vec3){0, 2.2F, 0}, 1);
    draft_box(yard, "gate", "cage", (vec3){-7, 0.06F, -10.03F}, (vec3){1.56F, 2, 0.02F})->joint =
        draft_joint(JOINT_SLIDER, ALONG_X, 0, 1.5, 1);
}

// One lies flush in a floor that has no hole for it, and runs under a rail. The other is raised,
// and has a shuttle of its own.
static void add_turntables(draft *yard) {
    draft_object(yard, "flush turntable", NULL, (vec3){0, 0, -9})->joint =
        draft_joint(JOINT_HINGE, UP, -720, 720, 60);
    mesh_cylinder(draft_mesh(yard), (vec3){0, -0.1F, 0}, 2.2F, 0.1F, 12, true);
    mesh_box(draft_mesh(yard), (vec3){0.3F, 0, -0.05F}, (vec3){1.2F, 1.1F, 0.05F});
    scenery(yard, (vec3){1.5F, 0.9F, -9.05F}, (vec3){3, 1, -8.95F});

    draft_object(yard, "turntable", NULL, (vec3){7, 0, -9})->joint =
        draft_joint(JOINT_HINGE, UP, -360, 360, 120);
    mesh_cylinder(draft_mesh(yard), (vec3){0, 0, 0}, 2.3F, 0.2F, 12, true);
    draft_box(yard, "shuttle", "turntable", (vec3){7, 0.2F, -9}, (vec3){1, 0.1F, 1})->joint =
        draft_joint(JOINT_SLIDER, ALONG_X, -1.5, 1.5, 0.8);
    scenery(yard, (vec3){9.35F, 0, -9.2F}, (vec3){9.7F, 3, -8.8F});
}

// It passes pillars and a low beam, and ends near a wall.
static void add_wagon(draft *yard) {
    draft_box(yard, "wagon", NULL, (vec3){-9, 0.1F, -4}, (vec3){3, 0.2F, 1.6F})->joint =
        draft_joint(JOINT_SLIDER, ALONG_X, 0, 19.3, 5);
    mesh_sheet(draft_mesh(yard), (vec3){1.5F, 0.3F, -0.8F}, (vec3){0, 0, 1.6F}, (vec3){0, 1, 0}, 1);
    for (int i = -1; i <= 1; i++)
        scenery(yard, (vec3){5.0F * (float)i, 0, -3.15F},
                (vec3){5.0F * (float)i + 0.2F, 3, -2.95F});
    scenery(yard, (vec3){2, 1.8F, -5.5F}, (vec3){2.1F, 2, -2.5F});
}

static source_object *add_door(draft *yard, const char *name, float x) {
    scenery(yard, (vec3){x + 1.01F, 0, 3.95F}, (vec3){x + 1.99F, 2.5F, 4.05F});
    source_object *door = draft_object(yard, name, NULL, (vec3){x, 0, 4});
    mesh_box(draft_mesh(yard), (vec3){0, 0.01F, -0.02F}, (vec3){1, 2.1F, 0.02F});
    return door;
}

// The first swings into a corner.
static void add_doors(draft *yard) {
    add_door(yard, "powered door", -11.8F)->joint = draft_joint(JOINT_HINGE, UP, -95, 95, 90);
    add_door(yard, "sliding door", -9.8F)->joint = draft_joint(JOINT_SLIDER, ALONG_X, 0, 1, 1.5);
    source_object *sprung = add_door(yard, "sprung door", -7.8F);
    sprung->joint = draft_joint(JOINT_HINGE, UP, -110, 110, 70);
    sprung->joint.has_spring = sprung->push = true;
    add_door(yard, "door", -5.8F)->joint = draft_joint(JOINT_HINGE, UP, -110, 110, 0);
    draft_box(yard, "trolley cart", NULL, (vec3){-8, 0.1F, 0}, (vec3){1.2F, 0.1F, 1.2F})->joint =
        draft_joint(JOINT_SLIDER, ALONG_X, -2, 2, 0);
}

// It is hinged on a dock, with a step up to that and a lintel over it.
static void add_drawbridge(draft *yard) {
    scenery(yard, (vec3){-11, 0, 7}, (vec3){-9, 0.6F, 10});
    scenery(yard, (vec3){-11, 0, 6.5F}, (vec3){-9, 0.3F, 7});
    scenery(yard, (vec3){-9, 3, 7}, (vec3){-8, 3.2F, 8});
    draft_object(yard, "drawbridge", NULL, (vec3){-9, 0.6F, 8.5F})->joint =
        draft_joint(JOINT_HINGE, ALONG_Z, -11, 85, 25);
    mesh_box(draft_mesh(yard), (vec3){0, -0.08F, -1}, (vec3){3, 0, 1});
    mesh_box(draft_mesh(yard), (vec3){0.5F, 0, 0.95F}, (vec3){3, 1, 1});
}

// A bridge, a trolley and a hook, with a pallet that can be stood on, or taken off.
static void add_crane(draft *yard) {
    draft_box(yard, "bridge", NULL, (vec3){0, 4, 8}, (vec3){6, 0.3F, 0.3F})->joint =
        draft_joint(JOINT_SLIDER, ALONG_Z, -2.5, 3, 1);
    draft_box(yard, "trolley", "bridge", (vec3){0, 3.8F, 8}, (vec3){0.5F, 0.2F, 0.5F})->joint =
        draft_joint(JOINT_SLIDER, ALONG_X, -2.5, 2.5, 1.2);
    draft_box(yard, "hook", "trolley", (vec3){0, 0.4F, 8}, (vec3){0.08F, 1.2F, 0.08F})->joint =
        draft_joint(JOINT_SLIDER, UP, -0.4, 2, 0.7);
    draft_box(yard, "load", "hook", (vec3){0, 0.2F, 8}, (vec3){1.6F, 0.15F, 1.6F})->mass = 200;
    scenery(yard, (vec3){2, 0, 9.5F}, (vec3){3, 1.2F, 10.5F});
}

// A paternoster, a belt that does not end where it began, and a seesaw that also turns.
static void add_animations(draft *yard) {
    static const vec3 ROUND[] = {{0, 0, 0}, {2, 0, 0}, {2, 2.5F, 0}, {0, 2.5F, 0}, {0, 0, 0}};
    source_object *moving =
        draft_box(yard, "paternoster", NULL, (vec3){8, 0.02F, 10}, (vec3){1.2F, 0.08F, 1.2F});
    for (int i = 0; i < 5; i++)
        draft_key(moving, 2 * i, ROUND[i], QUAT_IDENTITY);

    moving = draft_box(yard, "belt", NULL, (vec3){7, 0.05F, 5.5F}, (vec3){2, 0.1F, 1.2F});
    mesh_box(draft_mesh(yard), (vec3){-1, 0.1F, -0.6F}, (vec3){-0.95F, 1, 0.6F});
    draft_key(moving, 0, (vec3){0, 0, 0}, QUAT_IDENTITY);
    draft_key(moving, 3, (vec3){3, 0, 0}, QUAT_IDENTITY);
    scenery(yard, (vec3){8.5F, 1.5F, 5.8F}, (vec3){8.7F, 1.7F, 7});

    moving = draft_box(yard, "seesaw", NULL, (vec3){8, 0.25F, 1}, (vec3){3.5F, 0.06F, 1.2F});
    for (int i = 0; i <= 8; i++)
        draft_key(moving, i, (vec3){0, 0, 0},
                  quat_mul(quat_about(UP, VEC_PI / 4 * (float)i),
                           quat_about(ALONG_Z, i % 2 ? 0.12F : -0.12F)));
}

static void add_rungs(list *mesh, vec3 foot, int count) {
    for (int rung = 1; rung <= count; rung++)
        mesh_box(mesh, vec_add(foot, (vec3){-0.25F, 0.3F * (float)rung - 0.03F, -0.015F}),
                 vec_add(foot, (vec3){0.25F, 0.3F * (float)rung, 0.015F}));
}

// One goes up to the gallery, and one rides on the wagon, past the beam.
static void add_ladders(draft *yard) {
    builder_part(&yard->scenery, 0, true);
    add_rungs(&yard->scenery.statics, (vec3){-8.5F, 0, -7.98F}, 10);
    source_object *ladder = draft_object(yard, "ladder", "wagon", (vec3){-9, 0.3F, -4.7F});
    ladder->climb = ladder->locked = true;
    add_rungs(draft_mesh(yard), (vec3){0, 0, 0}, 4);
}

static void add_cargo(draft *yard) {
    draft_box(yard, "crate", NULL, (vec3){-10, 0.002F, -11}, (vec3){0.4F, 0.4F, 0.4F});
    draft_box(yard, "box", NULL, (vec3){-9.5F, 0.302F, -4}, (vec3){0.2F, 0.15F, 0.3F});
    draft_box(yard, "plank", NULL, (vec3){7, 0.202F, -7.6F}, (vec3){1.2F, 0.03F, 0.12F});
    draft_box(yard, "die", NULL, (vec3){-7, 0.052F, -11}, (vec3){0.04F, 0.04F, 0.04F})->push = true;
    draft_box(yard, "anvil", NULL, (vec3){-1, 0.002F, -9}, (vec3){0.3F, 0.2F, 0.15F})->mass = 40;
    draft_object(yard, "ball", NULL, (vec3){1, 0.102F, 1});
    shapes_ball(draft_mesh(yard), 0.1F);
}

scene_description yard_describe(void) {
    draft yard = draft_start(builder_empty());
    scenery(&yard, (vec3){-12, 0, -12.02F}, (vec3){12, 8, 12});
    add_lifts(&yard);
    add_turntables(&yard);
    add_wagon(&yard);
    add_doors(&yard);
    add_drawbridge(&yard);
    add_crane(&yard);
    add_animations(&yard);
    add_ladders(&yard);
    add_cargo(&yard);
    return draft_finish(&yard, "machine yard");
}

audit_scene yard_open(void) {
    scene_description description = yard_describe();
    audit_scene audited;
    failure error;
    if (!audit_scene_open(&audited, &description, &error)) {
        fprintf(stderr, "audit: %s\n", error.message);
        abort();
    }
    return audited;
}
