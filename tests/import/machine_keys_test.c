// The keys of machines, in a manifest and in each way that extras can spell them.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/import/gltf_fixture.h"

static void given_object(const char *keys) {
    given("m.obj", TRIANGLE_OBJ);
    given("s.json", "{'objects': [{'name': 'thing', 'mesh': 'm.obj', %s}]}", keys);
}

static void assert_condition(const source_object *object, size_t index, const char *expected) {
    ck_assert_uint_lt(index, object->conditions.count);
    const source_condition *at = (source_condition *)object->conditions.items + index;
    char text[256];
    snprintf(text, sizeof text, "%s%c %s|%s|%s|%g", at->negated ? "!" : "", "JSZ"[at->kind],
             at -> object ? at -> object : "", at->place ? at->place : "", at->at ? at->at : "",
             at->value);
    ck_assert_str_eq(text, expected);
}

#define EVERY_KEY                                                                                  \
    "'joint': {'type': 'screw', 'axis': [0, 0, 2], 'min': -10, 'max': 720, 'value': 5, "           \
    "'pitch': -0.004, 'comes_out': true, 'spring': -10, 'speed': 30, 'collide': true, "            \
    "'tool': ['oil can', '7'], 'labels': {'min': 'tight', 'max': '0'}}, 'parent': '12', "          \
    "'locked': true, 'ratchet': true, 'climb': true, 'friction': 0, 'bounce': 0.5, "               \
    "'mate': {'position': [1, 2, 3], 'rotation': [0, 1, 0, 0]}, "                                  \
    "'requires': [{'object': 'Valve.001', 'at': 'half open', 'not': true}, "                       \
    "{'object': 'gate', 'at': 2.5}, {'socket': 'Bolt', 'not': true}]"

static void assert_every_key(const scene_description *scene) {
    assert_quiet(scene);
    const source_object *object = scene->objects;
    const source_joint *joint = &object->joint;
    ck_assert(joint->type == JOINT_SCREW && joint->min == -10 && joint->max == 720);
    ck_assert(joint->has_value && joint->value == 5 && joint->has_spring && joint->spring == -10);
    ck_assert(joint->pitch == -0.004 && joint->comes_out && joint->speed == 30 && joint->collide);
    assert_point(joint->axis, 0, 0, 1);
    ck_assert(joint->tools.count == 2 && object->conditions.count == 3);
    ck_assert_str_eq(list_string(&joint->tools, 0), "oil can");
    ck_assert_str_eq(list_string(&joint->tools, 1), "7");
    ck_assert_str_eq(joint->labels[0], "tight");
    ck_assert_str_eq(joint->labels[1], "0");
    ck_assert_str_eq(object->parent.name, "12");
    ck_assert(!object->push); // Since it comes out.
    ck_assert(object->locked && object->tool && object->ratchet && object->climb);
    ck_assert(object->has_friction && object->friction == 0 && object->bounce == 0.5);
    ck_assert(object->mate.given && fabs(object->mate.rotation[1]) == 1);
    assert_point(object->mate.position, 1, 2, 3);
    assert_condition(object, 0, "!J Valve.001||half open|0");
    assert_condition(object, 1, "J gate|||2.5");
    assert_condition(object, 2, "!S |Bolt||0");
}

START_TEST(every_key_is_the_same_in_a_manifest_and_in_extras) {
    given_object(EVERY_KEY);
    assert_every_key(imported("s.json"));
    assert_every_key(marked_with("{" EVERY_KEY "}"));
    assert_every_key(marked_with(
        "{'joint': 'Screw', 'joint_axis': '0, 0, 1', 'joint_min': '-10', 'joint.max': 720,"
        " 'joint_value': 5, 'joint.pitch': '-0.004', 'joint_comes_out': 1, 'joint_spring': 'tight',"
        " 'joint_speed': 30, 'joint_collide': 'yes', 'joint_tool': 'oil can , 7',"
        " 'joint_labels': 'tight, 0', 'parent': '12', 'locked': 1, 'ratchet': 1, 'climb': 'on',"
        " 'friction': 0, 'bounce': '0.5', 'mate_position': '(1, 2, 3)',"
        " 'mate.rotation': [0, 1, 0, 0], 'mate': 1,"
        " 'requires': 'not Valve.001 at half open, gate = 2.5,Bolt out'}"));
    assert_every_key(marked_with(
        "{" EVERY_KEY ", 'joint.labels.min': 'tight', 'joint_labels_max': '0', 'joint_spring': "
        "'min', 'parent': {'name': '12', 'type': 'Object'}, 'requires': '[{\\u0027object\\u0027: "
        "\\u0027Valve.001\\u0027, \\'at\\': \\'half open\\', \\u0027not\\u0027: True}, "
        "\\'gate at 2.5\\', {\\'socket\\': \\'Bolt\\', \\'not\\': 1}]'}"));
}
END_TEST

START_TEST(what_is_left_out_has_a_default) {
    given_object("'joint': {'type': 'screw', 'tool': 'thing'}, 'requires': {'zone': 'bay'}");
    const scene_description *scene = imported("s.json");
    const source_object *screw = scene->objects;
    ck_assert(screw->joint.min == 0 && screw->joint.max == 1800 && screw->joint.pitch == 0.002);
    ck_assert(!screw->joint.has_value && !screw->joint.has_spring && !screw->joint.comes_out);
    ck_assert(screw->push && !screw->has_friction && !screw->mate.given && !screw->parent.name);
    ck_assert(screw->joint.tools.count == 1 && scene->walk.strength == 25);
    assert_condition(screw, 0, "Z |bay||0");
    given("s.json", "{'walk': {'strength': 40}, 'sockets': [{'guide': 0, 'angle': 15, 'parent': "
                    "'a'}, {}], 'zones': [{'name': 'z', 'size': [1, 1, 1], 'parent': 'b'}]}");
    scene = imported("s.json");
    ck_assert(scene->walk.strength == 40 && scene->sockets[0].angle == 15);
    ck_assert(scene->sockets[0].has_guide && !scene->sockets[1].has_guide);
    ck_assert_str_eq(scene->sockets[0].parent.name, "a");
    ck_assert_str_eq(scene->zones[0].parent.name, "b");
}
END_TEST

START_TEST(conditions_can_be_written_in_words) {
    const source_object *object =
        marked_with("{'requires': 'Red tag in Lock box, Hook filled, Hook empty, not Bolt out, "
                    "Bolt in, Hat rack AT max'}")
            ->objects;
    const char *const expected[] = {
        "S Red tag|Lock box||0", "S |Hook||0", "!S |Hook||0", "S |Bolt||0", "S |Bolt||0",
        "J Hat rack||max|0"};
    for (size_t i = 0; i < 6; i++)
        assert_condition(object, i, expected[i]);
}
END_TEST

// Each is the keys, the cause, and what extras do without.
static const char *const mistakes[][3] = {
    {"'joint': {'pitch': 0.002}", "joint.pitch: only a screw has a pitch", "joint.pitch"},
    {"'joint': {'type': 'slider', 'comes_out': true}", "only a screw comes out", "joint.comes_out"},
    {"'joint': {'type': 'screw', 'pitch': 0}", "advances by at least 0.00001 m", "joint.pitch"},
    {"'joint': {'type': 'screw', 'pitch': 1.5}", "1.5 is out of range", "joint.pitch"},
    {"'joint': {'spring': 91}", "91 is outside the stops, which are at 0 and 90", "joint.spring"},
    {"'joint': {'min': 10, 'value': 0}", "0 is outside the stops", "joint.value"},
    {"'joint': {'value': 'ajar'}", "joint.value: expected a number", "joint.value"},
    {"'joint': {'speed': 0}", "joint.speed: 0 is out of range", "joint.speed"},
    {"'joint': {'type': 'slider', 'speed': 101}", "from 0.0001 to 100", "joint.speed"},
    {"'joint': {'type': 'slider', 'tool': 'a'}", "a tool turns a hinge or a screw", "joint.tool"},
    {"'joint': {'tool': true}", "expected the name of an object", "joint.tool"},
    {"'joint': {'tool': ['a', 2]}", "joint.tool[1]: expected text", "joint.tool"},
    {"'joint': {'labels': {'min': 'a', 'max': 'a'}}", "both ends are called 'a'", "joint.labels"},
    {"'joint': {'labels': {'min': 'max'}}", "the opposite end", "joint.labels"},
    {"'joint': {'labels': {'min': ''}}", "joint.labels.min: a name must be", "joint.labels"},
    {"'joint': {}, 'tool': 'wrench'", "the tools that turn it are its joint", "tool"},
    {"'joint': {}, 'tool': false, 'ratchet': true", "a ratchet is a tool", "ratchet"},
    {"'joint': {}, 'friction': -1", "friction: -1 is out of range", "friction"},
    {"'joint': {}, 'bounce': 1.1", "bounce: 1.1 is out of range", "bounce"},
    {"'joint': {}, 'parent': 3", "parent: expected text", "parent"},
    {"'joint': {}, 'mate': {'rotation': [0, 90, 0]}", "not angles", "mate"},
    {"'joint': {}, 'requires': 'bolt'", "'bolt' is not a condition", "requires"},
    {"'joint': {}, 'requires': [{'step': 'isolate'}]", "'step' is about a course", "requires"},
    {"'joint': {}, 'requires': [{'object': 'a'}]", "requires[0]: 'at' is missing", "requires"},
    {"'joint': {}, 'requires': [{'at': 1}]", "needs an 'object'", "requires"},
    {"'joint': {}, 'requires': [{'socket': 'a', 'zone': 'b'}]", "only one of", "requires"},
    {"'joint': {}, 'requires': [{'sockte': 'a'}]", "did you mean 'socket'?", "requires"},
};

START_TEST(a_mistake_stops_a_manifest_and_costs_extras_only_its_key) {
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        given_object(mistakes[i][0]);
        assert_refused("s.json", mistakes[i][1]);
        char text[256];
        snprintf(text, sizeof text, "{'mass': 2, %s}", mistakes[i][0]);
        const scene_description *scene = marked_with(text);
        ck_assert_msg(scene->warnings.count == 1 && scene->objects[0].mass == 2 &&
                          scene->objects[0].joint.type != JOINT_NONE,
                      "%s", text);
        assert_warned(scene, mistakes[i][1]);
        snprintf(text, sizeof text, "('%s' is ignored)", mistakes[i][2]);
        assert_warned(scene, text);
    }
    const source_socket *socket =
        marked_with("{'accepts': 'thing', 'angle': 200, 'guide': 0.1}")->sockets;
    ck_assert(socket->accept_count == 1 && socket->angle == 0 && socket->guide == 0.1);
}
END_TEST

START_TEST(no_key_of_a_joint_is_dropped_in_silence) {
    static const char *const cases[][2] = {
        {"{'joint_damping': 1}", "unknown key 'joint_damping'"},
        {"{'joint': 'hinge', 'Joint.Motor': 1}", "unknown key 'Joint.Motor'"},
        {"{'joint': '{\\'damping\\': 1}'}", "joint: unknown key 'damping'"},
        {"{'joint_sprng': 0}", "did you mean 'joint_spring'?"},
        {"{'joint': 1, 'comes_out': 1}", "did you mean 'joint_comes_out'?"},
        {"{'joint': {'comes out': 1}}", "did you mean 'comes_out'?"},
        {"{'joint_labels': {'low': 'a'}}", "joint_labels: unknown key 'low'"},
        {"{'joint_labels': 'open'}", "'joint.labels' is ignored"},
        {"{'joint_tools': 'a'}", "did you mean 'joint_tool'?"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_warned(marked_with(cases[i][0]), cases[i][1]);
    given_object("'joint_spring': 0");
    assert_refused("s.json", "unknown key 'joint_spring'");
}
END_TEST

START_TEST(scenery_takes_climb_and_layer_from_the_nearest_node_and_then_the_manifest) {
    given_nodes("[{'mesh': 0, 'children': [1]},"
                " {'mesh': 0, 'extras': {'layer': 'roof', 'climb': 1}, 'children': [2, 3, 4, 5]},"
                " {'mesh': 0}, {'mesh': 0, 'extras': {'layer': false, 'climb': 0}},"
                " {'mesh': 0, 'extras': {'layer': '2'}}, {'mesh': 0, 'extras': {'mass': 1}}]");
    given("s.json",
          "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf', 'layer': 'annex', 'climb': true}]}");
    const scene_description *scene = imported("s.json");
    assert_quiet(scene);
    const uint32_t layers[] = {0, 2, 2, 0, 3, 1, 2, 2, 0, 3};
    const bool climbs[] = {0, 1, 1, 0, 1, 1, 1, 1, 0, 1};
    ck_assert(scene->part_count == 10 && scene->layers.count == 3);
    for (size_t i = 0; i < 10; i++)
        ck_assert(scene->parts[i].layer == layers[i] && scene->parts[i].climb == climbs[i]);
    ck_assert_str_eq(list_string(&scene->layers, 2), "2");
    ck_assert(!scene->objects[0].climb && !scene->objects[1].climb);

    const source_layer_node *listed = scene->layer_nodes.items;
    ck_assert(scene->layer_nodes.count == 3 && scene->world[1].layer_node_count == 3);
    ck_assert(scene->world[1].first_layer_node == 0 && scene->world[1].layer == 1);
    ck_assert(listed[0].node == 1 && listed[0].layer == 2 && listed[1].node == 3 &&
              !listed[1].layer);
}
END_TEST

START_TEST(only_scenery_is_in_layers_and_there_are_at_most_64) {
    assert_warned(marked_with("{'mass': 1, 'layer': 'a'}"), "only scenery is in layers");
    given_object("'layer': 'a'");
    assert_refused("s.json", "objects[0].layer: a layer holds only static geometry");
    char entries[64 * 40], *end = entries;
    for (int i = 0; i < SCENE_MAX_LAYERS; i++)
        end += snprintf(end, 40, "{'mesh': 'm.obj', 'layer': '%d'},", i);
    given("s.json", "{'world': [%s {'mesh': 'm.obj', 'layer': 'more'}]}", entries);
    assert_refused("s.json", "world[64].layer: this is one more than the limit of 64 layers");
    marked_with("{'layer': 'more'}");
    given("s.json", "{'world': [%s {'mesh': 'a.gltf', 'layer': '3'}]}", entries);
    const scene_description *scene = imported("s.json");
    assert_warned(scene, "the limit of 64 layers");
    ck_assert_uint_eq(scene->parts[64].layer, 4);
}
END_TEST

TEST_CASE(machine_keys, every_key_is_the_same_in_a_manifest_and_in_extras,
          what_is_left_out_has_a_default, conditions_can_be_written_in_words,
          a_mistake_stops_a_manifest_and_costs_extras_only_its_key,
          no_key_of_a_joint_is_dropped_in_silence,
          scenery_takes_climb_and_layer_from_the_nearest_node_and_then_the_manifest,
          only_scenery_is_in_layers_and_there_are_at_most_64)
