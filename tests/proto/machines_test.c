// What machines add to both codecs.
#include "proto/from_view.h"
#include "proto/packed/avatar_low.h"
#include "proto/packed/packed.h"
#include "tests/proto/codec.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#define OWN 2
#define LIFT 5
#define CRATE 4100

static const double ORIGIN[3];

static object_view crate_carried_by(uint32_t users) {
    object_view view = {POSE_IDENTITY, .holder = OWN, .hands = 1, .id = CRATE, .carrier = LIFT};
    for (; view.other_count < users - 1; view.other_count++)
        view.others[view.other_count] =
            (object_holder){UINT32_MAX - view.other_count, 1 + view.other_count % 3};
    return view;
}

static void assert_carried(const proto_object *got, const object_view *sent) {
    ck_assert(got->holder == OWN && got->hands == 1 && got->carrier == LIFT);
    ck_assert_uint_eq(got->other_count, sent->other_count);
    ck_assert_mem_eq(got->others, sent->others, sent->other_count * sizeof *sent->others);
}

START_TEST(a_plain_state_has_grounds_targets_and_every_holder) {
    object_view crate = crate_carried_by(OBJECT_MOST_HOLDERS);
    proto_object objects[] = {proto_object_from_view(CRATE, &crate, NULL, ORIGIN),
                              {.id = LIFT, .fastened = true, .has_target = true, .target = 3.1}};
    proto_avatar users[] = {{.id = 1}, {.id = 3, .ground = CRATE}};
    server_message sent = {
        .kind = SERVER_STATE,
        .state = {1, .has_body = true, .body.ground = LIFT, .users = users, objects, 2, 2}};
    proto_state got = codec_server(&sent).state;
    ck_assert(got.body.ground == LIFT && !got.users[0].ground && got.users[1].ground == CRATE);
    assert_carried(&got.objects[0], &crate);
    ck_assert(!got.objects[0].fastened && !got.objects[0].has_target);
    ck_assert(got.objects[1].fastened && got.objects[1].target == 3.1);
}

START_TEST(an_item_with_more_than_fifteen_keys_arrives) {
    proto_item bolt = {
        .now = {.id = 7, .has_value = true, .socket = "bolt", .carrier = 3, .fastened = true},
        .name = "bolt 2",
        .like = "bolt",
        .mesh = "pump.glb",
        .has_node = true,
        .locked = true,
        .joint = {"screw", .comes_out = true, .has_spring = true, .speed = 2, .pitch = 0.002,
                  .tools = (const char *[]){"wrench", "driver"}, .tool_count = 2,
                  .labels[1] = "loose"},
        .animation = {true, true, 4.5},
        .parent = 3,
        .mass = 0.25,
        .tool = true,
        .ratchet = true,
        .climb = true,
        .has_mate = true,
        .mate = {0, 0.5, 0, 0, 0, 0, 1}};
    server_message sent = {
        .kind = SERVER_EVENT,
        .event = {.kind = "added", .item = &bolt, .solver = {(uint8_t[]){1}, 1}}};
    const proto_item *got = codec_server(&sent).event.item;
    ck_assert(got->now.id == 7 && got->now.carrier == 3 && got->parent == 3 && got->mass == 0.25);
    ck_assert(got->tool && got->ratchet && got->climb && got->has_mate && got->mate[1] == 0.5);
    ck_assert(got->animation.given && got->animation.loops && got->animation.duration == 4.5);
    const proto_joint *joint = &got->joint;
    ck_assert(joint->comes_out && joint->has_spring && joint->speed == 2 && joint->pitch == 0.002);
    ck_assert(joint->tool_count == 2 && !joint->labels[0]);
    ck_assert_str_eq(joint->tools[1], "driver");
    ck_assert_str_eq(joint->labels[1], "loose");
}

START_TEST(sockets_and_zones_name_their_parents) {
    proto_parent parent = {LIFT, {1, 2, 3, 0, 0, 0, 1}, "lift"};
    proto_welcome sent = {.id = 1,
                          .resume = "",
                          .scene_name = "",
                          .scene_url = "",
                          .strength = 40,
                          .sockets = &(proto_socket){"hole", .parent = parent, .part = true,
                                                     .thread = true, .has_rotation = true,
                                                     .rotation[1] = 1},
                          .zones = &(proto_zone){"cab", .parent = parent},
                          .socket_count = 1,
                          .zone_count = 1};
    proto_welcome got =
        codec_server(&(server_message){.kind = SERVER_WELCOME, .welcome = sent}).welcome;
    ck_assert(got.strength == 40 && got.sockets->part && got.sockets->thread);
    ck_assert(got.sockets->parent.id == LIFT && got.sockets->parent.pose[2] == 3);
    ck_assert(got.sockets->has_rotation && got.sockets->rotation[1] == 1);
    ck_assert_str_eq(got.sockets->parent.name, "lift");
    ck_assert(got.zones->parent.id == LIFT && got.zones->parent.pose[1] == 2);
}

START_TEST(a_packed_input_ends_with_its_tick) {
    client_message sent = {.kind = CLIENT_INPUT, .input = {.seq = 1, .tick = UINT32_MAX}};
    byte_buffer without = {0}, with = {0};
    packed_write_input(&without, &sent);
    sent.input.has_tick = true;
    packed_write_input(&with, &sent);
    ck_assert_mem_eq(with.bytes + 2, without.bytes + 2, without.size - 2);
    client_message got;
    ck_assert_ptr_null(packed_decode_client(codec_decoder(), with.bytes, with.size, &got));
    ck_assert(got.input.has_tick && got.input.tick == UINT32_MAX);
    ck_assert_ptr_nonnull(packed_decode_client(codec_decoder(), with.bytes, without.size, &got));
    ck_assert_ptr_null(packed_decode_client(codec_decoder(), without.bytes, without.size, &got));
    ck_assert(!got.input.has_tick);
    buffer_free(&without);
    buffer_free(&with);
}

// ---- The tail of a packed state

static const input_timing TIMING = {true, -3, {0, 1, 1, 2, [TIMED_INPUTS - 1] = 255}};
static const object_view RUNNING = {POSE_IDENTITY,    .jointed = true, .id = LIFT,
                                    .fastened = true, .running = true, .target = 3.1F};

// The user, who is raised, two others, and three objects.
static void write_body(byte_buffer *out, const object_view *crate, input_timing timing) {
    rig_view rig = {.origin.y = 1.5F};
    exact_view exact = {.timing = timing};
    packed_state_opening(out, 1);
    packed_state_you(out, &rig, &exact, (proto_value){0});
    packed_state_count(out, 3);
    for (user_id id = 1; id <= 3; id++) {
        packed_state_entry(out, 1, id == OWN ? ENTRY_KEYFRAME : ENTRY_LOW);
        if (id == OWN)
            avatar_delta_write_keyframe(&(delta_baseline){0}, out);
        else
            avatar_low_write(&(avatar_view){0}, out);
    }
    packed_state_count(out, 3);
    packed_state_object(out, CRATE, crate, "bed");
    packed_state_object(out, 1, &(object_view){0}, NULL);
    packed_state_object(out, LIFT, &RUNNING, NULL);
    packed_state_closing(out, &rig, &exact);
}

// Moves the entries to the end of the state.
static void add_section(byte_buffer *out, unsigned section, byte_buffer *entries) {
    packed_state_section(out, section, entries->size);
    buffer_append(out, entries->bytes, entries->size);
    buffer_free(entries);
}

static byte_buffer whole_state(const object_view *crate) {
    byte_buffer out = {0}, entries = {0};
    write_body(&out, crate, TIMING);
    for (user_id id = 1; id <= 3; id++)
        packed_state_ground(&entries, id, (object_id[]){0, LIFT, CRATE}[id - 1]);
    add_section(&out, SECTION_GROUNDS, &entries);
    packed_state_extras(&entries, CRATE, crate);
    packed_state_extras(&entries, 1, &(object_view){0});
    packed_state_extras(&entries, LIFT, &RUNNING);
    add_section(&out, SECTION_OBJECTS, &entries);
    buffer_append(&entries, "links", 5);
    add_section(&out, SECTION_LINKS, &entries);
    buffer_append(&entries, "from a later server", 19);
    add_section(&out, 300, &entries);
    return out;
}

static const plain_fault *decode(packed_receiver *receiver, const byte_buffer *bytes,
                                 server_message *got) {
    return packed_decode_server(receiver, codec_decoder(), bytes->bytes, bytes->size, got);
}

START_TEST(the_tail_arrives_and_is_forgotten_with_the_next_state) {
    object_view crate = crate_carried_by(OBJECT_MOST_HOLDERS);
    byte_buffer out = whole_state(&crate);
    packed_receiver receiver = {.id = OWN};
    server_message got;
    const proto_state *state = &got.state;
    ck_assert_ptr_null(decode(&receiver, &out, &got));
    ck_assert(state->rig.origin[1] == 1.5 && state->body.ground == LIFT);
    ck_assert(!state->users[0].ground && state->users[1].ground == CRATE);
    assert_carried(&state->objects[0], &crate);
    ck_assert_str_eq(state->objects[0].socket, "bed");
    ck_assert(!state->objects[1].carrier && !state->objects[1].has_target);
    ck_assert(state->objects[2].fastened && state->objects[2].target == 3.1F);
    ck_assert(receiver.objects[0].carrier == LIFT && receiver.objects[2].running);
    ck_assert_uint_eq(receiver.objects[0].other_count, crate.other_count);
    ck_assert_mem_eq(&receiver.exact.timing, &TIMING, sizeof TIMING);
    ck_assert_uint_eq(receiver.links.size, 5);
    ck_assert_mem_eq(receiver.links.bytes, "links", 5);

    buffer_clear(&out);
    write_body(&out, &crate, (input_timing){0});
    ck_assert_ptr_null(decode(&receiver, &out, &got));
    ck_assert(!receiver.exact.timing.given && !receiver.links.size && !state->body.ground);
    ck_assert(!state->users[1].ground && !state->objects[0].other_count);
    packed_receiver_free(&receiver);
    buffer_free(&out);
}

START_TEST(a_tail_about_what_the_state_does_not_list_is_refused) {
    for (packed_section section = SECTION_GROUNDS; section <= SECTION_OBJECTS; section++) {
        byte_buffer out = {0}, entries = {0};
        write_body(&out, &RUNNING, TIMING);
        if (section == SECTION_GROUNDS)
            packed_state_ground(&entries, 9, LIFT);
        else
            packed_state_extras(&entries, 9, &RUNNING);
        add_section(&out, section, &entries);
        packed_receiver receiver = {.id = OWN};
        ck_assert_int_eq(decode(&receiver, &out, &(server_message){0})->code, ERROR_MALFORMED);
        packed_receiver_free(&receiver);
        buffer_free(&out);
    }
}

// The sanitizers watch this one.
START_TEST(a_damaged_tail_is_refused_or_can_be_sent_on) {
    enum { TAIL_BYTES = 80 };
    random_source random = {3};
    object_view crate = crate_carried_by(4);
    int refused = 0;
    for (int i = 0; i < 5000; i++) {
        byte_buffer out = whole_state(&crate);
        out.bytes[out.size - 1 - random_bits(&random) % TAIL_BYTES] = (uint8_t)random_bits(&random);
        packed_receiver receiver = {.id = OWN};
        server_message got;
        if (decode(&receiver, &out, &got))
            refused++;
        else
            codec_server(&got);
        packed_receiver_free(&receiver);
        buffer_free(&out);
    }
    ck_assert_int_gt(refused, 200);
}

TEST_CASE(machines, a_plain_state_has_grounds_targets_and_every_holder,
          an_item_with_more_than_fifteen_keys_arrives, sockets_and_zones_name_their_parents,
          a_packed_input_ends_with_its_tick, the_tail_arrives_and_is_forgotten_with_the_next_state,
          a_tail_about_what_the_state_does_not_list_is_refused,
          a_damaged_tail_is_refused_or_can_be_sent_on)
