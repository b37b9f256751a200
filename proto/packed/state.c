// The packed codec for states.
#include "base/utf8.h"
#include "collision/hand/tracking/joint_lanes.h"
#include "proto/from_view.h"
#include "proto/packed/avatar_low.h"
#include "proto/packed/numbers.h"
#include "proto/packed/packed.h"

enum {
    YOU_HAVE_BODY = 1,
    YOU_GROUNDED = 2,
    YOU_FADE = 4,
    YOU_FALL = 8,
    YOU_LEFT_STOPPED = 16, // And the next bit for the right hand.
    YOU_RESTATED = 64,
    YOU_RAISED = 128,
};

// The flags have no bit left, and the segments leave this one.
enum { BUMP_BYTE_CLIMBING = 1 << BUMP_SEGMENTS };

// The two lowest bits are the holder's hands.
enum { OBJECT_HANDS = 3, OBJECT_VALUE = 4, OBJECT_SOCKET = 8 };

enum { EXTRA_CARRIER = 1, EXTRA_FASTENED = 2, EXTRA_TARGET = 4, EXTRA_HOLDERS = 8 };

// ---- Encoding

enum { MOST_COUNT_BYTES = 10, MOST_YOU_BYTES = 784, MOST_OBJECT_BYTES = 64 };
enum { MOST_EXTRAS_BYTES = (OBJECT_MOST_HOLDERS + 3) * MOST_COUNT_BYTES };

void packed_state_count(byte_buffer *out, uint64_t count) {
    bit_writer to = bits_begin(out, MOST_COUNT_BYTES);
    bits_put_count(&to, count);
    bits_end(&to);
}

void packed_state_opening(byte_buffer *out, uint64_t ticks) {
    packed_state_count(out, PACKED_STATE);
    packed_state_count(out, ticks);
}

static void put_pose(bit_writer *to, pose value) {
    bits_put_point(to, value.position);
    bits_put_words(to, &value.rotation, sizeof value.rotation);
}

static void put_body(bit_writer *to, const rig_view *rig, const exact_view *exact) {
    bits_put(to, rig->bump | rig->climbing * BUMP_BYTE_CLIMBING, 8);
    bits_put_words(to, (float[]){rig->origin.x, rig->origin.z, rig->yaw}, sizeof(float[3]));
    bits_put_point(to, exact->feet);
    bits_put_words(to, &exact->height, sizeof exact->height);
    put_pose(to, exact->head);
    if (rig->fade != 0)
        bits_put_words(to, &rig->fade, sizeof rig->fade);
    if (exact->fall_speed != 0)
        bits_put_words(to, &exact->fall_speed, sizeof exact->fall_speed);
    for (const exact_hand *hand = exact->hands; hand < exact->hands + HAND_SIDES; hand++) {
        if (hand->stopped) {
            put_pose(to, hand->palm);
            for (int joint = 0; joint < HAND_JOINTS; joint++)
                bits_put_point(to, hand->shape[joint]);
        }
    }
}

static bool is_raised(const rig_view *rig, const exact_view *exact) {
    return exact && rig->origin.y != exact->feet.y;
}

void packed_state_you(byte_buffer *out, const rig_view *rig, const exact_view *exact,
                      proto_value restatement) {
    uint32_t flags = 0;
    if (exact)
        flags = YOU_HAVE_BODY | rig->grounded * YOU_GROUNDED | (rig->fade != 0) * YOU_FADE |
                (exact->fall_speed != 0) * YOU_FALL | is_raised(rig, exact) * YOU_RAISED |
                (exact->hands[HAND_LEFT].stopped | exact->hands[HAND_RIGHT].stopped << 1) *
                    YOU_LEFT_STOPPED;
    bit_writer to = bits_begin(out, MOST_YOU_BYTES);
    bits_put_count(&to, rig->seq);
    bits_put_count(&to, rig->epoch);
    bits_put(&to, flags | (restatement.size > 0) * YOU_RESTATED, 8);
    if (exact)
        put_body(&to, rig, exact);
    if (restatement.size > 0)
        bits_put_count(&to, restatement.size);
    bits_end(&to);
    buffer_append(out, restatement.bytes, restatement.size);
}

void packed_state_closing(byte_buffer *out, const rig_view *rig, const exact_view *exact) {
    if (is_raised(rig, exact))
        buffer_append(out, &(float){rig->origin.y}, sizeof(float));
    if (!exact || !exact->timing.given)
        return;
    const input_timing *timing = &exact->timing;
    packed_state_section(out, SECTION_TIMING, sizeof timing->margin + sizeof timing->ages);
    buffer_append(out, &timing->margin, sizeof timing->margin);
    buffer_append(out, timing->ages, sizeof timing->ages);
}

void packed_state_object(byte_buffer *out, object_id id, const object_view *view,
                         const char *socket) {
    uint32_t hands = view->holder ? view->hands : 0;
    bit_writer to = bits_begin(out, MOST_OBJECT_BYTES);
    bits_put_count(&to, id);
    bits_put(&to, hands | view->jointed * OBJECT_VALUE | (socket != NULL) * OBJECT_SOCKET, 8);
    put_pose(&to, view->pose);
    if (hands)
        bits_put_count(&to, view->holder);
    if (view->jointed)
        bits_put_words(&to, &view->value, sizeof view->value);
    if (socket)
        bits_put_count(&to, strlen(socket));
    bits_end(&to);
    if (socket)
        buffer_append(out, socket, strlen(socket));
}

void packed_state_section(byte_buffer *out, packed_section section, size_t size) {
    if (!size)
        return;
    packed_state_count(out, section);
    packed_state_count(out, size);
}

void packed_state_ground(byte_buffer *out, user_id user, object_id ground) {
    if (!ground)
        return;
    packed_state_count(out, user);
    packed_state_count(out, ground);
}

void packed_state_extras(byte_buffer *out, object_id id, const object_view *view) {
    uint32_t flags = (view->carrier != 0) * EXTRA_CARRIER | view->fastened * EXTRA_FASTENED |
                     view->running * EXTRA_TARGET | (view->other_count > 0) * EXTRA_HOLDERS;
    if (!flags)
        return;
    bit_writer to = bits_begin(out, MOST_EXTRAS_BYTES);
    bits_put_count(&to, id);
    bits_put(&to, flags, 8);
    if (view->carrier)
        bits_put_count(&to, view->carrier);
    if (view->running)
        bits_put_words(&to, &view->target, sizeof view->target);
    if (view->other_count)
        bits_put_count(&to, view->other_count);
    for (uint32_t i = 0; i < view->other_count; i++)
        bits_put_count(&to, (uint64_t)view->others[i].user << 2 | view->others[i].hands);
    bits_end(&to);
}

// ---- Decoding

typedef struct {
    user_id id;
    delta_baseline baseline;
} known_avatar;

typedef struct {
    packed_receiver *receiver;
    number_reader in;
    packed_memory memory;
    // The state's lists, which its tail adds to.
    proto_avatar *users;
    proto_object *objects;
    object_view *views;
} state_reader;

void packed_receiver_free(packed_receiver *receiver) {
    list_free(&receiver->baselines);
    list_free(&receiver->next_baselines);
}

static bool run_out_of_memory(state_reader *from) {
    return fault_note(from->in.fault, ERROR_NO_MEMORY, "state", "needs more memory than there is");
}

static void *allocate(state_reader *from, size_t size) {
    void *memory = from->memory.allocate(from->memory.owner, size);
    if (!memory)
        run_out_of_memory(from);
    return memory;
}

// A count, and so many bytes. Empty if they are not all there.
static proto_value get_bytes(state_reader *from, size_t most) {
    size_t size = bits_get_count(&from->in.bits, most);
    size_t start = from->in.bits.at / 8;
    from->in.bits.at += 8 * size;
    return bits_overran(&from->in.bits) ? (proto_value){0}
                                        : (proto_value){from->in.bits.bytes + start, size};
}

// Returns whether the state closes with the height of the origin.
static bool get_you(state_reader *from, proto_state *state) {
    rig_view rig = {.seq = (uint32_t)bits_get_count(&from->in.bits, UINT32_MAX)};
    rig.epoch = (uint32_t)bits_get_count(&from->in.bits, UINT32_MAX);
    uint32_t flags = bits_get(&from->in.bits, 8);
    exact_view *exact = &from->receiver->exact;
    state->has_body = flags & YOU_HAVE_BODY;
    if (state->has_body) {
        rig.grounded = flags & YOU_GROUNDED;
        uint32_t bump = bits_get(&from->in.bits, 8);
        rig.bump = bump & ((1U << BUMP_SEGMENTS) - 1);
        rig.climbing = bump & BUMP_BYTE_CLIMBING;
        rig.origin.x = numbers_get_float(&from->in, "origin");
        rig.origin.z = numbers_get_float(&from->in, "origin");
        rig.yaw = numbers_get_float(&from->in, "yaw");
        exact->feet = numbers_get_point(&from->in, "feet");
        exact->height = numbers_get_float(&from->in, "height");
        exact->head = numbers_get_pose(&from->in, "head");
        rig.origin.y = exact->feet.y;
        rig.fade = flags & YOU_FADE ? numbers_get_float(&from->in, "fade") : 0;
        exact->fall_speed = flags & YOU_FALL ? numbers_get_float(&from->in, "fall") : 0;
    }
    for (int side = 0; state->has_body && side < HAND_SIDES; side++) {
        exact_hand *hand = &exact->hands[side];
        hand->stopped = flags & YOU_LEFT_STOPPED << side;
        if (hand->stopped) {
            hand->palm = numbers_get_pose(&from->in, names_of_hands[side]);
            for (int joint = 0; joint < HAND_JOINTS; joint++)
                hand->shape[joint] = numbers_get_point(&from->in, names_of_hands[side]);
        }
    }
    from->receiver->restatement =
        flags & YOU_RESTATED ? get_bytes(from, from->in.bits.size) : (proto_value){0};
    from->receiver->rig = rig;
    return state->has_body && flags & YOU_RAISED;
}

// The user's own entry, with what has arrived exactly in place of what was rounded.
static void show_own(state_reader *from, avatar_view *view, proto_avatar *out) {
    const packed_receiver *receiver = from->receiver;
    const exact_view *exact = &receiver->exact;
    view->head = exact->head;
    view->feet = exact->feet;
    for (int side = 0; side < HAND_SIDES; side++) {
        const exact_hand *hand = &exact->hands[side];
        if (!hand->stopped)
            continue;
        matrix frame = matrix_of(hand->palm); // To the bit as hand_show.
        joints_apply(&frame, hand->shape, view->hands[side].joints);
        for (int joint = 0; joint < HAND_JOINTS; joint++) {
            vec3 at = view->hands[side].joints[joint];
            // Products of finite numbers may not be.
            numbers_check(&from->in, names_of_hands[side], 0 * at.x + 0 * at.y + 0 * at.z, false);
        }
    }
    proto_avatar_from_view(out, view, DETAIL_JOINTS, receiver->origin);
    for (int side = 0; side < HAND_SIDES; side++)
        out->hands[side].rounded = !exact->hands[side].stopped;
}

static bool refuse_delta(state_reader *from, user_id id) {
    char cause[80] = "has a link with no chain to go on from, for user ";
    size_t end = strlen(cause);
    for (uint32_t left = id; left > 9; left /= 10)
        end++;
    for (uint32_t left = id; left > 0; left /= 10)
        cause[end--] = (char)('0' + left % 10);
    return fault_note(from->in.fault, ERROR_INVALID, "users", cause);
}

// The baselines that this state goes on with are copied to `next_baselines`, which then replaces
// the old list. `passed` counts the old ones that have been gone by.
static bool get_in_full(state_reader *from, user_id id, packed_entry kind, size_t *passed,
                        avatar_view *view) {
    packed_receiver *receiver = from->receiver;
    const known_avatar *old = receiver->baselines.items;
    size_t count = receiver->baselines.count;
    while (*passed < count && old[*passed].id < id)
        ++*passed;
    if (kind == ENTRY_DELTA && (*passed == count || old[*passed].id != id))
        return refuse_delta(from, id);
    known_avatar *known = list_add(&receiver->next_baselines, 1);
    if (!known)
        return run_out_of_memory(from);
    if (kind == ENTRY_DELTA) {
        *known = old[*passed];
        avatar_delta_read(&known->baseline, &from->in.bits);
    } else {
        known->id = id;
        avatar_delta_read_keyframe(&known->baseline, &from->in.bits);
    }
    avatar_delta_show(&known->baseline, view);
    return true;
}

// No entry is shorter than `least` bytes, which bounds what a count can make us allocate.
static void *get_list(state_reader *from, size_t least, size_t size, size_t *count) {
    *count = bits_get_count(&from->in.bits, from->in.bits.size / least);
    return allocate(from, *count * size);
}

static void get_users(state_reader *from, proto_state *state) {
    packed_receiver *receiver = from->receiver;
    size_t count;
    proto_avatar *users = get_list(from, 2, sizeof *users, &count);
    state->users = from->users = users;
    receiver->next_baselines.size = sizeof(known_avatar);
    receiver->next_baselines.count = 0;
    size_t passed = 0;
    user_id id = 0;
    bool has_own = false;
    for (size_t i = 0; users && i < count && !bits_overran(&from->in.bits); i++) {
        uint64_t entry = bits_get_count(&from->in.bits, (uint64_t)(UINT32_MAX - id) << 2);
        packed_entry kind = entry & 3;
        id += (uint32_t)(entry >> 2);
        avatar_view view;
        view.ground = 0;
        bool own = id == receiver->id && state->has_body;
        if (entry < 4 || kind > ENTRY_LOW || (own && kind == ENTRY_LOW)) {
            bits_refuse(&from->in.bits);
            break;
        }
        if (kind == ENTRY_LOW)
            avatar_low_read(&view, &from->in.bits);
        else if (!get_in_full(from, id, kind, &passed, &view))
            break;
        has_own |= own;
        if (own) {
            show_own(from, &view, &state->body);
            continue;
        }
        proto_avatar *user = &users[state->user_count++];
        proto_avatar_from_view(user, &view, kind == ENTRY_LOW ? DETAIL_WRIST : DETAIL_JOINTS,
                               receiver->origin);
        user->id = id;
        user->hands[HAND_LEFT].rounded = user->hands[HAND_RIGHT].rounded = true;
    }
    if (state->has_body && !has_own)
        bits_refuse(&from->in.bits);
    list old = receiver->baselines;
    receiver->baselines = receiver->next_baselines;
    receiver->next_baselines = old;
}

static const char *get_name(state_reader *from) {
    proto_value text = get_bytes(from, PROTO_MAX_NAME);
    char *name = text.bytes ? allocate(from, text.size + 1) : NULL;
    if (!name)
        return NULL;
    memcpy(name, text.bytes, text.size);
    name[text.size] = '\0';
    if (utf8_valid_length(name, strlen(name)) != text.size)
        fault_note(from->in.fault, ERROR_INVALID, "socket", "must be UTF-8 text with no NUL");
    return name;
}

static void get_objects(state_reader *from, proto_state *state) {
    size_t count;
    proto_object *objects = get_list(from, sizeof(float[PROTO_POSE]), sizeof *objects, &count);
    object_view *views = objects ? allocate(from, count * sizeof *views) : NULL;
    state->objects = from->objects = objects;
    from->receiver->objects = from->views = views;
    while (views && state->object_count < count && !bits_overran(&from->in.bits)) {
        object_id id = (object_id)bits_get_count(&from->in.bits, UINT32_MAX);
        uint32_t flags = bits_get(&from->in.bits, 8);
        object_view *view = &views[state->object_count];
        *view = (object_view){.hands = flags & OBJECT_HANDS, .jointed = flags & OBJECT_VALUE};
        view->pose = numbers_get_pose(&from->in, "pose");
        view->holder = view->hands ? (uint32_t)bits_get_count(&from->in.bits, UINT32_MAX) : 0;
        view->value = view->jointed ? numbers_get_float(&from->in, "value") : 0;
        objects[state->object_count++] = proto_object_from_view(
            id, view, flags & OBJECT_SOCKET ? get_name(from) : NULL, from->receiver->origin);
    }
}

// ---- Decoding the tail. While a section is read, the bits end where it does.

static bool has_more(const state_reader *from) {
    return from->in.bits.at < 8 * from->in.bits.size;
}

static uint32_t get_id(state_reader *from) {
    return (uint32_t)bits_get_count(&from->in.bits, UINT32_MAX);
}

static void get_timing(state_reader *from) {
    input_timing *timing = &from->receiver->exact.timing;
    timing->given = true;
    timing->margin = (int8_t)bits_get_fixed(&from->in.bits, 8);
    for (int i = 0; i < TIMED_INPUTS; i++)
        timing->ages[i] = (uint8_t)bits_get(&from->in.bits, 8);
}

static void get_grounds(state_reader *from, proto_state *state) {
    for (size_t i = 0; has_more(from);) {
        user_id user = get_id(from);
        object_id ground = get_id(from);
        if (state->has_body && user == from->receiver->id) {
            state->body.ground = ground;
            continue;
        }
        while (i < state->user_count && from->users[i].id != user)
            i++;
        if (i < state->user_count)
            from->users[i++].ground = ground;
        else
            bits_refuse(&from->in.bits);
    }
}

static void get_extra(state_reader *from, object_view *view) {
    uint32_t flags = bits_get(&from->in.bits, 8);
    view->fastened = flags & EXTRA_FASTENED;
    view->running = flags & EXTRA_TARGET;
    view->carrier = flags & EXTRA_CARRIER ? get_id(from) : 0;
    view->target = view->running ? numbers_get_float(&from->in, "target") : 0;
    view->other_count = flags & EXTRA_HOLDERS
                            ? (uint32_t)bits_get_count(&from->in.bits, OBJECT_MOST_HOLDERS - 1)
                            : 0;
    for (uint32_t i = 0; i < view->other_count; i++) {
        uint64_t both = bits_get_count(&from->in.bits, (uint64_t)UINT32_MAX << 2 | OBJECT_HANDS);
        view->others[i] = (object_holder){(user_id)(both >> 2), both & OBJECT_HANDS};
        if (!view->holder || !view->others[i].user || !view->others[i].hands)
            bits_refuse(&from->in.bits);
    }
}

static void get_extras(state_reader *from, const proto_state *state) {
    for (size_t i = 0; has_more(from); i++) {
        object_id id = get_id(from);
        while (i < state->object_count && from->objects[i].id != id)
            i++;
        if (i == state->object_count) {
            bits_refuse(&from->in.bits);
            return;
        }
        get_extra(from, &from->views[i]);
        from->objects[i] = proto_object_from_view(id, &from->views[i], from->objects[i].socket,
                                                  from->receiver->origin);
    }
}

static void get_tail(state_reader *from, proto_state *state) {
    from->receiver->exact.timing = (input_timing){0};
    from->receiver->links = (proto_value){0};
    while (has_more(from) && !from->in.fault->code) {
        uint32_t section = get_id(from);
        proto_value content = get_bytes(from, from->in.bits.size);
        state_reader inner = *from;
        inner.in.bits = (bit_reader){content.bytes, content.size, 0};
        if (section == SECTION_TIMING)
            get_timing(&inner);
        else if (section == SECTION_GROUNDS)
            get_grounds(&inner, state);
        else if (section == SECTION_OBJECTS)
            get_extras(&inner, state);
        else if (section == SECTION_LINKS)
            from->receiver->links = content;
        if (bits_overran(&inner.in.bits))
            bits_refuse(&from->in.bits);
    }
}

// Up to the end of `you`. Returns as get_you does.
static bool get_opening(state_reader *from, proto_state *state) {
    packed_receiver *receiver = from->receiver;
    state->tick = receiver->tick += bits_get_count(&from->in.bits, PROTO_MAX_TICK - receiver->tick);
    state->user_count = state->object_count = 0;
    return get_you(from, state);
}

static void finish(state_reader *from, proto_state *state) {
    state->rig = proto_rig_from_view(&from->receiver->rig, from->receiver->origin);
    if (bits_overran(&from->in.bits))
        fault_note(from->in.fault, ERROR_MALFORMED, "state",
                   "is cut short, or has a code that means nothing");
}

void packed_read_state(packed_receiver *receiver, const void *bytes, size_t size,
                       packed_memory memory, proto_state *state, plain_fault *fault) {
    state_reader from = {receiver, .in = {{bytes, size, 8}, .fault = fault}, .memory = memory};
    bool raised = get_opening(&from, state);
    get_users(&from, state);
    get_objects(&from, state);
    if (raised)
        receiver->rig.origin.y = numbers_get_float(&from.in, "origin");
    get_tail(&from, state);
    finish(&from, state);
}

void packed_skim_state(packed_receiver *receiver, const void *bytes, size_t size,
                       proto_state *state, plain_fault *fault) {
    state_reader from = {receiver, .in = {{bytes, size, 8}, .fault = fault}};
    get_opening(&from, state);
    avatar_view own = {.head = receiver->exact.head, .feet = receiver->exact.feet};
    proto_avatar_from_view(&state->body, &own, DETAIL_WRIST, receiver->origin);
    finish(&from, state);
}
