#include "tests/fuzz/messages.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "tests/fuzz/require.h"
#include "tests/support/encode_client.h"

plain_decoder *messages_decoder(void) {
    static plain_decoder *decoder;
    if (!decoder)
        decoder = plain_decoder_create();
    return decoder;
}

// Apart from the target's own, whose memory holds the message that is being checked.
static plain_decoder *second_decoder(void) {
    static plain_decoder *decoder;
    if (!decoder)
        decoder = plain_decoder_create();
    return decoder;
}

static bool is_text(const char *text, size_t most) {
    return !text || (strlen(text) <= most && utf8_valid_length(text, strlen(text)) == strlen(text));
}

static bool is_same(const byte_buffer *a, const byte_buffer *b) {
    return !a->failed && !b->failed && a->size == b->size &&
           memcmp(a->bytes, b->bytes, a->size) == 0;
}

static bool is_within(const void *floats, size_t size, float limit) {
    for (size_t at = 0; at < size; at += sizeof(float)) {
        float number;
        memcpy(&number, (const char *)floats + at, sizeof number);
        if (!(fabsf(number) <= limit))
            return false;
    }
    return true;
}

static void check_hand(const hand_input *hand) {
    if (hand->source == HAND_BARE) {
        REQUIRE(is_within(hand->joints, sizeof hand->joints, INPUT_MAX_COORDINATE));
        REQUIRE(!hand->has_radii ||
                is_within(hand->radii, sizeof hand->radii, INPUT_MAX_COORDINATE));
    } else if (hand->source == HAND_CONTROLLER) {
        REQUIRE(is_within(&hand->grip, sizeof hand->grip, INPUT_MAX_COORDINATE));
        REQUIRE(hand->squeeze >= 0 && hand->squeeze <= 1);
        REQUIRE(hand->trigger >= 0 && hand->trigger <= 1);
    } else {
        REQUIRE(hand->source == HAND_UNTRACKED);
    }
}

static void check_input(const user_input *input) {
    const float steering[] = {input->yaw, input->move_x, input->move_z};
    REQUIRE(input->dt >= INPUT_MIN_DT && input->dt <= INPUT_MAX_DT);
    REQUIRE(is_within(&input->head, sizeof input->head, INPUT_MAX_COORDINATE));
    REQUIRE(is_within(steering, sizeof steering, INPUT_MAX_COORDINATE));
    for (int axis = 0; input->has_teleport && axis < 3; axis++)
        REQUIRE(fabs(input->teleport[axis]) <= PROTO_MAX_WORLD_COORDINATE);
    for (int side = 0; side < HAND_SIDES; side++)
        check_hand(&input->hands[side]);
}

static void check_hello(const proto_hello *hello) {
    REQUIRE(is_text(hello->name, PROTO_MAX_NAME) && is_text(hello->scene, PROTO_MAX_NAME));
    REQUIRE(is_text(hello->resume, PROTO_MAX_NAME) && is_text(hello->token, PROTO_MAX_TOKEN));
    REQUIRE(hello->role < ROLE_COUNT);
    proto_event join = {.kind = "join", .user = 1, .name = hello->name};
    messages_check_server(&(server_message){.kind = SERVER_EVENT, .event = join});
}

static void check_relay(proto_relay relay) {
    REQUIRE(relay.topic && is_text(relay.topic, PROTO_MAX_NAME));
    relay.from = 1;
    messages_check_server(&(server_message){.kind = SERVER_RELAY, .relay = relay});
}

void messages_check_fault(const plain_fault *fault) {
    REQUIRE(fault->code != ERROR_NONE && fault->message[0]);
    messages_check_server(
        &(server_message){.kind = SERVER_ERROR, .error = names_error(fault->code, fault->message)});
}

void messages_check_client(const client_message *message) {
    REQUIRE(!message->has_ack || message->ack <= PROTO_MAX_TICK);
    if (message->kind == CLIENT_HELLO)
        check_hello(&message->hello);
    else if (message->kind == CLIENT_INPUT)
        check_input(&message->input);
    else if (message->kind == CLIENT_RELAY)
        check_relay(message->relay);
    else if (message->kind == CLIENT_PING)
        messages_check_server(&(server_message){.kind = SERVER_PONG, .pong.t = message->ping});

    byte_buffer first = {0}, second = {0};
    client_message again;
    encode_client_plain(&first, message);
    REQUIRE(!plain_decode_client(second_decoder(), first.bytes, first.size, &again));
    encode_client_plain(&second, &again);
    REQUIRE(is_same(&first, &second));
    buffer_free(&first);
    buffer_free(&second);
}

// Encodes into `out`, and leaves in `message` what that decodes to.
static void pass_through(server_message *message, byte_buffer *out) {
    plain_encode_server(out, message);
    REQUIRE(!plain_decode_server(second_decoder(), out->bytes, out->size, message));
}

// The first pass is not compared: it may round a coordinate up to where a wider float is used.
void messages_check_server(const server_message *message) {
    if (message->kind == SERVER_UNKNOWN)
        return;
    byte_buffer first = {0}, second = {0}, third = {0};
    server_message again = *message;
    pass_through(&again, &first);
    pass_through(&again, &second);
    plain_encode_server(&third, &again);
    REQUIRE(is_same(&second, &third));
    buffer_free(&first);
    buffer_free(&second);
    buffer_free(&third);
}
