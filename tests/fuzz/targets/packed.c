// The packed codec. An input is all the messages of one connection (parts.h), since a state is
// coded against those before it. Each is read as a client's and as the server's.
#include "proto/packed/packed.h"
#include "tests/fuzz/engine.h"
#include "tests/fuzz/messages.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/require.h"
#include "tests/support/encode_client.h"

// Rotations are rounded again, so only what is sent exactly must be the same.
static void check_repacked(plain_decoder *decoder, const client_message *sent) {
    byte_buffer out = {0};
    client_message got;
    encode_client_packed(&out, sent);
    REQUIRE(!packed_decode_client(decoder, out.bytes, out.size, &got));
    REQUIRE(got.kind == CLIENT_INPUT && got.has_ack == sent->has_ack && got.ack == sent->ack);
    REQUIRE(got.input.seq == sent->input.seq && got.input.epoch == sent->input.epoch);
    REQUIRE(got.input.dt == sent->input.dt && got.input.yaw == sent->input.yaw);
    REQUIRE(vec_equal(got.input.head.position, sent->input.head.position));
    for (int side = 0; side < HAND_SIDES; side++)
        REQUIRE(got.input.hands[side].source == sent->input.hands[side].source);
    buffer_free(&out);
}

static void read_as_client(plain_decoder *decoder, byte_span bytes) {
    client_message message;
    const plain_fault *fault = packed_decode_client(decoder, bytes.bytes, bytes.size, &message);
    if (fault) {
        messages_check_fault(fault);
        return;
    }
    messages_check_client(&message);
    if (message.kind == CLIENT_INPUT)
        check_repacked(decoder, &message);
}

static void read_as_server(packed_receiver *receiver, plain_decoder *decoder, byte_span bytes) {
    uint64_t last_tick = receiver->tick;
    server_message message;
    const plain_fault *fault =
        packed_decode_server(receiver, decoder, bytes.bytes, bytes.size, &message);
    REQUIRE(receiver->tick >= last_tick && receiver->tick <= PROTO_MAX_TICK);
    if (fault) {
        messages_check_fault(fault);
        return;
    }
    messages_check_server(&message);
    if (message.kind == SERVER_STATE && bytes.bytes[0] == PACKED_STATE)
        for (size_t i = 0; i < message.state.user_count; i++)
            REQUIRE(message.state.users[i].id > (i ? message.state.users[i - 1].id : 0));
}

// It reads on after a fault: later states may then be nonsense, but must still be safe.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    plain_decoder *decoder = messages_decoder();
    packed_receiver receiver = {0};
    for (byte_span rest = {bytes, size, NULL}, part; parts_next(&rest, &part);) {
        byte_span message = parts_isolate(part);
        read_as_client(decoder, message);
        read_as_server(&receiver, decoder, message);
        byte_span_free(&message);
    }
    packed_receiver_free(&receiver);
    return 0;
}
