// Writes seeds for the codecs' targets with the codecs' own encoders, so that they never go stale.
// Usage: make_seeds FOLDER    which has the folders plain and packed
#include <string.h>

#include "collision/hand/tracking/skeleton.h"
#include "proto/from_view.h"
#include "proto/packed/avatar_low.h"
#include "proto/packed/packed.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/require.h"
#include "tests/support/encode_client.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define UPRIGHT(x, y, z) ((pose){{x, y, z}, {0, 0.6F, 0, 0.8F}})

enum { USERS = 3, STATES = 4 };
#define OWN_ID 2

static const double origin[3] = {256, 0, -5e6};

// {"a": [1, -2, 0.5, nil], "b": bin, "c": ext}
static const uint8_t data[] = {0x83, 0xa1, 'a', 0x94, 1, 0xfe, 0xca, 0x3f, 0,    0, 0,
                               0xc0, 0xa1, 'b', 0xc4, 1, 7,    0xa1, 'c',  0xd4, 1, 2};

static const object_view held = {.pose = {{1, 1, 0}, {0, 0, 0, 1}},
                                 .holder = OWN_ID,
                                 .hands = 3,
                                 .jointed = true,
                                 .value = 1,
                                 .fastened = true,
                                 .carrier = 4,
                                 .running = true,
                                 .target = 2,
                                 .other_count = 2,
                                 .others = {{1, 1}, {300, 2}}};

// Writes the next seed of a target, and empties `seed`.
static void save(const char *folder, const char *target, byte_buffer *seed) {
    static int count;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/%02d", folder, target, count++);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && !seed->failed && fwrite(seed->bytes, seed->size, 1, file) == 1);
    REQUIRE(fclose(file) == 0);
    buffer_free(seed);
}

static void pose_fingers(hand_side side, pose wrist, float curl, vec3 *joints) {
    skeleton_pose(side, wrist, (float[]){curl, curl, curl / 2, curl, 0}, joints);
}

static client_message full_input(void) {
    client_message message = {.kind = CLIENT_INPUT, .has_ack = true, .ack = 300};
    user_input *input = &message.input;
    *input = (user_input){.seq = 70000, .dt = 0.02F, .head = UPRIGHT(1, 1.7F, -2), .move_x = 1};
    input->has_tick = input->has_yaw = input->has_teleport = input->has_epoch = input->recenter =
        true;
    input->hands[HAND_LEFT] = (hand_input){.source = HAND_BARE, .has_radii = true};
    pose_fingers(HAND_LEFT, input->head, 0.5F, input->hands[HAND_LEFT].joints);
    input->hands[HAND_RIGHT] =
        (hand_input){.source = HAND_CONTROLLER, .grip = input->head, .squeeze = 1};
    return message;
}

static void write_client_messages(const char *folder) {
    const proto_value value = {data, sizeof data};
    const client_message messages[] = {
        {.kind = CLIENT_HELLO,
         .hello = {.name = "Zoë", .token = "a.b.c", .scene = "a", .resume = "key"}},
        {.kind = CLIENT_INPUT, .input = {.seq = 1, .dt = 0.1F, .head = UPRIGHT(0, 1.6F, 0)}},
        full_input(),
        {.kind = CLIENT_ACK, .ack = 9},
        {.kind = CLIENT_RELAY, .relay = {"chat", value, .to = 3}},
        {.kind = CLIENT_PING, .ping = value},
        {.kind = CLIENT_FOLLOW, .follow = 2}};
    byte_buffer seed = {0};
    for (size_t i = 0; i < COUNT(messages); i++) {
        encode_client_plain(&seed, &messages[i]);
        save(folder, "plain", &seed);
        if (messages[i].kind == CLIENT_INPUT) {
            encode_client_packed(&seed, &messages[i]);
            save(folder, "packed", &seed);
        }
    }
}

static void save_command(const char *folder, proto_command command) {
    byte_buffer seed = {0};
    encode_client_plain(&seed, &(client_message){.kind = CLIENT_COMMAND, .command = command});
    save(folder, "plain", &seed);
}

static void write_commands(const char *folder) {
    save_command(folder, (proto_command){.action = ACTION_RESET, .users = true});
    save_command(folder, (proto_command){.action = ACTION_MOVE_USER, .user = 1, .has_yaw = true});
    save_command(folder, (proto_command){.action = ACTION_REMOVE_USER, .user = 1});
    save_command(folder, (proto_command){.action = ACTION_LOCK, .object = 2, .locked = true});
    save_command(folder, (proto_command){.action = ACTION_SPAWN,
                                         .like = "mug",
                                         .name = "Zoë",
                                         .rotation = {0, 1},
                                         .falls = true});
    save_command(folder, (proto_command){.action = ACTION_MOVE, .object = 2, .has_value = true});
    save_command(folder, (proto_command){.action = ACTION_REMOVE, .object = 2});
    save_command(folder, (proto_command){.action = ACTION_RECORD, .on = true});
}

// Each user walks and closes a hand. The other hand comes and goes.
static avatar_view avatar_at(int id, int step) {
    float x = (float)id + 0.03F * (float)(step * step);
    avatar_view view = {.head = UPRIGHT(x, 1.6F, 0), .feet = {x, 0, 0}, .ground = step % 2};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_view *hand = &view.hands[side];
        *hand = (hand_view){.tracked = side == HAND_LEFT || step == id,
                            .touching = step > 1 ? 0x210 : 0,
                            .holding = step > 2,
                            .wrist = UPRIGHT(x, 1.2F, -0.3F)};
        pose_fingers(side, hand->wrist, 0.2F * (float)step, hand->joints);
    }
    return view;
}

static server_message bare_welcome(void) {
    server_message message = {
        .kind = SERVER_WELCOME,
        .welcome = {.id = OWN_ID, .resume = "key", .scene_name = "a", .scene_url = "/a"}};
    memcpy(message.welcome.origin, origin, sizeof origin);
    return message;
}

static void save_plain(const char *folder, server_message message) {
    byte_buffer seed = {0};
    plain_encode_server(&seed, &message);
    save(folder, "plain", &seed);
}

static void write_welcome(const char *folder) {
    server_message message = bare_welcome();
    proto_welcome *welcome = &message.welcome;
    welcome->recording = "20260302-091407246-9f3a61c2";
    welcome->users = &(proto_user){.id = 1, .name = "Zoë", .role = ROLE_SPECTATOR};
    welcome->objects = &(proto_item){.now = proto_object_from_view(1, &held, "hook", origin),
                                     .name = "door",
                                     .mesh = "0/a.glb",
                                     .has_node = true,
                                     .joint = {.type = "screw",
                                               .max = 2,
                                               .comes_out = true,
                                               .has_spring = true,
                                               .speed = 1,
                                               .pitch = 0.002,
                                               .tools = (const char *[]){"wrench"},
                                               .tool_count = 1,
                                               .labels = {"tight", "loose"}},
                                     .animation = {true, true, 2},
                                     .parent = 4,
                                     .mass = 30,
                                     .tool = true,
                                     .ratchet = true,
                                     .climb = true,
                                     .has_mate = true};
    welcome->sockets = &(proto_socket){.name = "hook",
                                       .accepts = (const char *[]){"door"},
                                       .accept_count = 1,
                                       .parent.id = 4,
                                       .part = true,
                                       .thread = true};
    welcome->zones = &(proto_zone){.name = "cab", .parent.id = 4};
    welcome->user_count = welcome->object_count = welcome->socket_count = welcome->zone_count = 1;
    save_plain(folder, message);
}

static void write_plain_state(const char *folder) {
    server_message message = {.kind = SERVER_STATE, .state.tick = 5};
    save_plain(folder, message);
    const proto_object object = proto_object_from_view(1, &held, "hook", origin);
    const avatar_view view = avatar_at(1, 3);
    proto_state *state = &message.state;
    proto_avatar other = {.id = 1};
    proto_avatar_from_view(&other, &view, DETAIL_WRIST, origin);
    proto_avatar_from_view(&state->body, &view, DETAIL_JOINTS, origin);
    state->has_body = true;
    state->rig.bump = 1 << BUMP_LEFT | 1 << BUMP_DOWN;
    state->users = &other;
    state->objects = &object;
    state->user_count = state->object_count = 1;
    save_plain(folder, message);
}

static void write_short_messages(const char *folder) {
    const proto_value value = {data, sizeof data};
    const server_message messages[] = {
        {SERVER_EVENT, .event = {.kind = "join", .user = 1, .name = "Zoë", .has_role = true}},
        {SERVER_EVENT,
         .event = {.kind = "refused", .reason = "held", .object = 2, .has_hand = true}},
        {SERVER_EVENT, .event = {.kind = "stop", .reason = "max", .label = "open", .object = 2}},
        {SERVER_RESULT, .result = {.id = 1, .has_value = true, .has_target = true, .target = 3}},
        {SERVER_RELAY, .relay = {.topic = "chat", .data = value, .to = 1, .from = 2}},
        {SERVER_PONG, .pong = {.t = value, .tick = 8}},
        {SERVER_ERROR, .error = names_error(ERROR_TOO_SLOW, "why")}};
    for (size_t i = 0; i < COUNT(messages); i++)
        save_plain(folder, messages[i]);
}

static void write_you(byte_buffer *out, bool has_body, int step) {
    const avatar_view view = avatar_at(OWN_ID, step);
    float now_and_then = step == 1 ? 0.5F : 0;
    exact_view exact = {view.feet, 1.7F, .fall_speed = now_and_then, .head = view.head};
    exact.hands[HAND_LEFT] = (exact_hand){true, .stopped = step == 2, .palm = view.head};
    packed_state_you(out, &(rig_view){.seq = step, .grounded = true, .fade = now_and_then},
                     has_body ? &exact : NULL, (proto_value){data, step == 3 ? sizeof data : 0});
}

// The last user starts far off, in low detail, and then joins as a keyframe.
static void write_user(byte_buffer *out, delta_baseline *baseline, int id, int step) {
    const avatar_view view = avatar_at(id, step);
    int first = id == USERS ? 2 : 0;
    byte_buffer delta = {0};
    avatar_delta_advance(baseline, &view, &delta);
    packed_state_entry(out, 1,
                       step < first    ? ENTRY_LOW
                       : step == first ? ENTRY_KEYFRAME
                                       : ENTRY_DELTA);
    if (step < first)
        avatar_low_write(&view, out);
    else if (step == first)
        avatar_delta_write_keyframe(baseline, out);
    else
        buffer_append(out, delta.bytes, delta.size);
    buffer_free(&delta);
}

// Empties `entries`.
static void write_section(byte_buffer *out, packed_section section, byte_buffer *entries) {
    packed_state_section(out, section, entries->size);
    buffer_append(out, entries->bytes, entries->size);
    buffer_free(entries);
}

static void write_tail(byte_buffer *out, int users, int step) {
    packed_state_closing(out, &(rig_view){0}, &(exact_view){.timing = {step == 1, -1, {0, 1, 2}}});
    byte_buffer entries = {0};
    for (int id = 1; id <= users; id++)
        packed_state_ground(&entries, id, avatar_at(id, step).ground);
    write_section(out, SECTION_GROUNDS, &entries);
    if (step > 0)
        return;
    packed_state_extras(&entries, 1, &held);
    write_section(out, SECTION_OBJECTS, &entries);
    buffer_append(&entries, data, sizeof data);
    write_section(out, SECTION_LINKS, &entries);
}

static void write_states(const char *folder, bool has_body, int users) {
    const server_message welcome = bare_welcome();
    delta_baseline baselines[USERS] = {0};
    byte_buffer seed = {0};
    plain_encode_server(&seed, &welcome);
    for (int step = 0; step < STATES; step++) {
        buffer_append(&seed, PARTS_SEPARATOR, strlen(PARTS_SEPARATOR));
        packed_state_opening(&seed, 2);
        write_you(&seed, has_body, step);
        packed_state_count(&seed, users);
        for (int id = 1; id <= users; id++)
            write_user(&seed, &baselines[id - 1], id, step);
        packed_state_count(&seed, step == 0);
        if (step == 0)
            packed_state_object(&seed, 1, &held, "hook");
        write_tail(&seed, users, step);
    }
    save(folder, "packed", &seed);
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("Usage: make_seeds FOLDER\n", stderr);
        return 2;
    }
    write_client_messages(arguments[1]);
    write_commands(arguments[1]);
    write_welcome(arguments[1]);
    write_plain_state(arguments[1]);
    write_short_messages(arguments[1]);
    write_states(arguments[1], true, USERS);
    write_states(arguments[1], false, 1);
    return 0;
}
