#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/import/fixture.h"

static const scene_description *imported_manifest(const char *text) {
    given("a.obj", TRIANGLE_OBJ);
    given("plant.v2.json", "%s", text);
    return imported("plant.v2.json");
}

static void assert_manifests_refused(const char *const (*cases)[2], size_t count) {
    given("a.obj", TRIANGLE_OBJ);
    given("points.obj", "v 0 0 0\n");
    given("broken.obj", "v 0 0\n");
    for (size_t i = 0; i < count; i++) {
        given("s.json", "%s", cases[i][0]);
        assert_refused("s.json", cases[i][1]);
    }
}

// `count` copies of `entry`, with commas between. The caller frees it.
static char *repeated(const char *entry, size_t count) {
    size_t length = strlen(entry) + 1;
    char *text = malloc(count * length + 1);
    for (size_t i = 0; i < count; i++)
        snprintf(text + i * length, length + 1, "%s,", entry);
    text[count * length - 1] = '\0';
    return text;
}

START_TEST(a_mesh_on_its_own_is_placed_once) {
    given("models/hall.final.obj", TRIANGLE_OBJ);
    const scene_description *scene = imported("models/hall.final.obj");
    ck_assert_str_eq(scene->name, "hall");
    ck_assert_uint_eq(scene->world_count, 1);
    ck_assert_str_eq(scene->world[0].url, "0/hall.final.obj");
    assert_point(scene->world[0].scale, 1, 1, 1);
    ck_assert_double_eq(scene->world[0].rotation[3], 1);
    ck_assert_int_eq(scene->parts[0].collider, COLLIDER_MESH);
    ck_assert_float_eq(scene->walk.step, 0.35F);
}
END_TEST

START_TEST(placement_goes_up_then_scale_then_rotation_then_position) {
    given("b.obj", "v 1 2 3\nf 1 1 1\n");
    const scene_description *scene =
        imported_manifest("{'world': [{'mesh': 'b.obj', 'up': 'Z', 'scale': [10, 20, 30],"
                          " 'rotation': [0, 0.7071, 0, 0.7071], 'position': [100, 200, 300]}]}");
    // (1, 3, -2), then (10, 60, -60), then (-60, 60, -10).
    assert_point(scene->geometry.vertices[0], 40, 260, 290);
    ck_assert_str_eq(scene->name, "plant");
    ck_assert_uint_eq(scene->warnings.count, 0);
}
END_TEST

START_TEST(one_file_is_placed_many_times_each_with_its_collider) {
    const scene_description *scene = imported_manifest(
        "{'world': [{'mesh': 'a.obj', 'collider': 'box'}, {'mesh': './a.obj', 'collider': 'none'},"
        " {'mesh': '.\\\\a.obj', 'scale': [-2, 1, 1]}]}");
    assert_urls(scene, "0/a.obj");
    ck_assert_uint_eq(scene->part_count, 3);
    ck_assert_int_eq(scene->parts[0].collider, COLLIDER_BOX);
    ck_assert_int_eq(scene->parts[1].collider, COLLIDER_NONE);
    ck_assert_int_eq(scene->parts[2].collider, COLLIDER_MESH);
    ck_assert_double_eq(mesh_facing(&scene->geometry, 2), 2);
    assert_bounds(&scene->geometry, POINT(-2, 0, 0), POINT(1, 1, 0));
}
END_TEST

START_TEST(objects_keep_their_pose_apart_and_share_meshes) {
    const scene_description *scene = imported_manifest(
        "{'objects': [{'name': 'mug', 'mesh': 'a.obj', 'up': 'z', 'scale': 2, 'mass': 0.3,"
        "  'position': [1, 2, 3], 'rotation': [0, 1, 0, 0]},"
        " {'name': 'plain', 'mesh': 'a.obj', 'push': true},"
        " {'name': 'T\\u00fcr <b>', 'mesh': 'a.obj', 'up': 'z', 'scale': [2, 2, 2]}]}");
    const source_object *mug = &scene->objects[0], *plain = &scene->objects[1];
    ck_assert_uint_eq(scene->geometry.triangle_count, 0);
    ck_assert_uint_eq(scene->object_mesh_count, 2);
    ck_assert_uint_eq(scene->objects[2].mesh, mug->mesh);
    ck_assert_str_eq(scene->objects[2].name, "T\xC3\xBCr <b>");
    assert_bounds(&scene->object_meshes[mug->mesh], POINT(0, 0, -2), POINT(2, 0, 0));
    assert_bounds(&scene->object_meshes[plain->mesh], POINT(0, 0, 0), POINT(1, 1, 0));
    assert_point(mug->placement.position, 1, 2, 3);
    assert_point(mug->placement.rotation, 0, 1, 0);
    ck_assert(mug->mass == 0.3 && !mug->push && mug->joint.type == JOINT_NONE);
    ck_assert(plain->mass == 0 && plain->push);
}
END_TEST

START_TEST(joints_and_sockets_are_read) {
    const scene_description *scene = imported_manifest(
        "{'objects': [{'name': 'valve', 'mesh': 'a.obj', 'joint': {'type': 'hinge',"
        "  'anchor': [1, 2, 3], 'axis': [0, 0, -5], 'min': -10, 'max': 1080, 'locked': true}},"
        " {'name': 'drawer', 'mesh': 'a.obj', 'push': false, 'joint': {'type': 'slider'}}],"
        " 'sockets': [{'name': 'rack', 'position': [1, 1, 0], 'radius': 0.2,"
        "  'accepts': ['valve', 'vlave']}, {}]}");
    const source_joint *valve = &scene->objects[0].joint, *drawer = &scene->objects[1].joint;
    ck_assert(valve->type == JOINT_HINGE && valve->min == -10 && valve->max == 1080);
    ck_assert(valve->locked && scene->objects[0].push);
    assert_point(valve->anchor, 1, 2, 3);
    assert_point(valve->axis, 0, 0, -1);
    ck_assert(drawer->type == JOINT_SLIDER && drawer->max == 0.5 && !scene->objects[1].push);

    const source_socket *rack = &scene->sockets[0];
    ck_assert(rack->radius == 0.2 && rack->accept_count == 2);
    ck_assert_str_eq(rack->accepts[0], "valve");
    assert_point(rack->position, 1, 1, 0);
    ck_assert_str_eq(scene->sockets[1].name, "socket-2");
    ck_assert_uint_eq(scene->warnings.count, 1);
    assert_warned(scene, "socket 'rack' accepts 'vlave', but no object has that name");
}
END_TEST

START_TEST(spawns_and_walking_are_read) {
    const scene_description *scene = imported_manifest(
        "{'version': 1, 'spawn': [{'position': [0, 0, 2], 'yaw': 90}, {'yaw': 270}],"
        " 'walk': {'radius': 0.3, 'step': 0.25, 'slope': 40, 'speed': 2, 'teleport': 0,"
        "  'reach': 1, 'bump': {'width': 0.5, 'length': 0.75}}}");
    assert_point(scene->spawns[0].position, 0, 0, 2);
    ck_assert_double_eq_tol(scene->spawns[0].yaw, M_PI / 2, 1e-12);
    ck_assert_double_eq_tol(scene->spawns[1].yaw, -M_PI / 2, 1e-12);
    walk_settings expected = {0.3F, 0.25F, 40, 2, 0, 1, 25, 0.5F, 0.75F, 4};
    ck_assert_mem_eq(&scene->walk, &expected, sizeof expected);
}
END_TEST

START_TEST(a_manifest_from_a_windows_editor_loads) {
    given("site/meshes/Door.OBJ", TRIANGLE_OBJ);
    given("site/s.JSON", "\xEF\xBB\xBF{\r\n\t'$schema': 1, '_note': 'x', '//': 'y', 'walk': null,"
                         "\r\n\t'world': [{'mesh': 'meshes\\\\Door.OBJ', 'scale': null}]}\r\n");
    assert_urls(imported("site/s.JSON"), "0/Door.OBJ");
}
END_TEST

START_TEST(a_misspelt_word_names_the_nearest_right_one) {
    static const char *const cases[][2] = {
        {"{'wrold': []}", "s.json: unknown key 'wrold'; did you mean 'world'?"},
        {"{'spawns': []}", "did you mean 'spawn'?"},
        {"{'world': [{'Mesh': 'a.obj'}]}", "world[0]: unknown key 'Mesh'; did you mean 'mesh'?"},
        {"{'spawn': [{}, {'pos': 1}]}", "spawn[1]: unknown key 'pos'; did you mean 'position'?"},
        {"{'walk': {'stepHeight': 1}}", "did you mean 'step'?"},
        {"{'walk': {'bump': {'hieght': 1}}}", "walk.bump: unknown key 'hieght'; did you mean 'he"},
        {"{'sockets': [{'accept': []}]}", "did you mean 'accepts'?"},
        {"{'world': [{'mesh': 'a.obj', 'collider': 'boxes'}]}",
         "world[0].collider: unknown value 'boxes'; did you mean 'box'?"},
        {"{'world': [{'mesh': 'a.obj', 'up': 'x'}]}", "the choices are 'y', 'z'"},
        {"{'spawn': [{'colour': 1}]}", "unknown key 'colour'; the choices are 'position', 'yaw'"},
    };
    assert_manifests_refused(cases, sizeof cases / sizeof *cases);
}
END_TEST

#define MUG(keys) "{'objects': [{'name': 'mug', 'mesh': 'a.obj', " keys "}]}"

START_TEST(a_wrong_value_is_refused_with_its_place) {
    static const char *const cases[][2] = {
        {"[]", "expected an object"},
        {"{'version': 2, 'zones': []}", "version: this program reads version 1, not 2"},
        {"{'asset': {}}", "this is glTF"},
        {"{'world': {'mesh': 'a.obj'}}", "world: expected a list in [ ], not an object"},
        {"{'world': ['a.obj']}", "world[0]: expected an object in { }, not the text 'a.obj'"},
        {"{'spawn': [null]}", "spawn[0]: expected an object in { }, not null"},
        {"{'world': [{}]}", "world[0]: 'mesh' is missing"},
        {"{'world': [{'mesh': 'a\\b.obj'}]}", "write a backslash as"},
        {"{'objects': [{'mesh': 'a.obj'}]}", "objects[0]: 'name' is missing"},
        {"{'objects': [{'name': 'a\\nb'}]}", "objects[0].name: a name must be 1 to 256 bytes"},
        {MUG("'mass': 1}, {'name': 'mug'"), "objects[1].name: objects[0] is already named 'mug'"},
        {"{'sockets': [{'name': 'a'}, {'name': 'a'}]}", "sockets[0] is already named 'a'"},
        {MUG("'position': [1, 2]"), "position: expected a list of 3 numbers, not a list of 2"},
        {MUG("'position': [1, '2', 3]"), "objects[0].position[1]: expected a number, not the text"},
        {MUG("'position': [1, null, 3]"), "position[1]: expected a number, not null"},
        {MUG("'position': [1e300, 0, 0]"), "position[0]: 1e+300 is out of range"},
        {MUG("'rotation': [0, 90, 0]"), "rotation: expected a quaternion"},
        {MUG("'rotation': [0, 0, 0, 0]"), "a quaternion cannot be zero"},
        {MUG("'scale': 0"), "scale: 0 would flatten the mesh"},
        {MUG("'scale': 1e5"), "objects[0]: its mesh spans 100000 m"},
        {MUG("'mass': -1"), "mass: -1 is out of range; it must be from 0.0001 to 100000"},
        {MUG("'push': 1"), "push: expected true or false, not 1"},
        {MUG("'joint': {'axis': [0, 0, 0]}"), "objects[0].joint.axis: an axis needs a direction"},
        {MUG("'joint': {'min': 10, 'max': 5}"), "joint: 'min' (10) is above 'max' (5)"},
        {"{'walk': {'radius': 20}}", "walk.radius: 20 is out of range; it must be from 0.1 to 1"},
        {"{'world': [{'mesh': 'a.obj'}], 'spawn': [{'position': [0, 0, 50000]}]}",
         "spawn[0].position: it is 50000 m from the rest of the scene"},
    };
    assert_manifests_refused(cases, sizeof cases / sizeof *cases);
    assert_warned(imported_manifest(MUG("'rotation': [0, 90, 0, 1]")),
                  "objects[0].rotation: its length is 90, not 1");
}
END_TEST

START_TEST(broken_json_is_refused_with_the_line_and_a_hint) {
    static const char *const cases[][2] = {
        {"{\n'world': [],\n}", "line 3, column 1: not valid JSON"},
        {"{'world': [],}", "no comma after the last entry"},
        {"{'world': [1,]}", "no comma after the last entry"},
        {"{ // the plant\n}", "JSON has no comments"},
        {"{'world': [{'mesh': 'meshes\\a.obj'}]}", "write a backslash as"},
        {"{\xE2\x80\x9Cworld\xE2\x80\x9D: []}", "straight double quotes"},
        {"{'world': [", "cut short"},
        {"{'world': [], 'world': []}", "duplicate object key"},
    };
    assert_manifests_refused(cases, sizeof cases / sizeof *cases);
}
END_TEST

START_TEST(trouble_with_a_mesh_names_the_entry_and_the_file) {
    static const char *const cases[][2] = {
        {"{'world': [{'mesh': 'a.obj'}, {'mesh': 'b.glb'}]}", "world[1].mesh: b.glb: no such file"},
        {"{'world': [{'mesh': 'broken.obj'}]}", "s.json: world[0].mesh: broken.obj: line 1: "},
        {"{'world': [{'mesh': 's.json'}]}", "a mesh must be a .glb, .gltf, .obj, .ifc"},
        {"{'objects': [{'name': 'a', 'mesh': 'points.obj'}]}", "points.obj has no triangles"},
    };
    assert_manifests_refused(cases, sizeof cases / sizeof *cases);
    given("plant.dwg", "AC1032");
    assert_refused("plant.dwg", "a scene must be a .glb, .gltf, .obj, .ifc, .step, .stp, .fbx, "
                                ".stl or .ply file, or a .json manifest");
}
END_TEST

START_TEST(too_much_is_refused_before_it_is_built) {
    char *faces = repeated("\nf 1 2 3 #", 10000), *placements = repeated("{'mesh':'a.obj'}", 5000);
    given("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0%s", faces);
    given("s.json", "{'world': [%s]}", placements);
    assert_refused("s.json", "world[2000].mesh: this takes the scene over the limit of 20,000,000");
    given("s.json", "{'objects': [%s]}", placements);
    assert_refused("s.json", "objects: 5000 entries are more than the limit of 4096");
    free(faces);
    free(placements);
}
END_TEST

START_TEST(a_manifest_and_its_lists_may_be_only_so_long) {
    static const struct {
        const char *before, *after;
        int limit;
    } lists[] = {{"{'world': [", "]}", 100000},
                 {"{'spawn': [", "]}", 4096},
                 {"{'sockets': [", "]}", 4096},
                 {"{'sockets': [{'accepts': [", "]}]}", 4096}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        char *entries = repeated("0", lists[i].limit + 1), expected[64];
        given("s.json", "%s%s%s", lists[i].before, entries, lists[i].after);
        free(entries);
        snprintf(expected, sizeof expected, "entries are more than the limit of %d",
                 lists[i].limit);
        assert_refused("s.json", expected);
    }
    given("s.json", "{}%*s", 32 << 20, "");
    assert_refused("s.json", "a manifest may be at most 32 MiB");
}
END_TEST

START_TEST(a_flood_of_warnings_is_cut_short) {
    char *names = repeated("'ghost'", 250);
    given("s.json", "{'sockets': [{'accepts': [%s]}]}", names);
    free(names);
    const scene_description *scene = imported("s.json");
    ck_assert_uint_eq(scene->warnings.count, 101);
    assert_warned(scene, "and 150 more warnings");
}
END_TEST

TEST_CASE(manifest, a_manifest_and_its_lists_may_be_only_so_long, a_mesh_on_its_own_is_placed_once,
          placement_goes_up_then_scale_then_rotation_then_position,
          one_file_is_placed_many_times_each_with_its_collider,
          objects_keep_their_pose_apart_and_share_meshes, joints_and_sockets_are_read,
          spawns_and_walking_are_read, a_manifest_from_a_windows_editor_loads,
          a_misspelt_word_names_the_nearest_right_one, a_wrong_value_is_refused_with_its_place,
          broken_json_is_refused_with_the_line_and_a_hint,
          trouble_with_a_mesh_names_the_entry_and_the_file, too_much_is_refused_before_it_is_built,
          a_flood_of_warnings_is_cut_short)
