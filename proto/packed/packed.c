// Tells packed messages from plain ones, on a connection that carries both.
#include "proto/packed/packed.h"

#include "proto/plain/reader.h"

static bool starts_with(const void *bytes, size_t size, uint8_t first) {
    return size > 0 && *(const uint8_t *)bytes == first;
}

const plain_fault *packed_decode_client(plain_decoder *decoder, const void *bytes, size_t size,
                                        client_message *message) {
    if (!starts_with(bytes, size, PACKED_INPUT))
        return plain_decode_client(decoder, bytes, size, message);
    map_reader from = reader_start(decoder);
    packed_read_input(bytes, size, message, reader_fault_slot(&from));
    return reader_fault(&from);
}

static void *allocate(void *from, size_t size) {
    return reader_allocate(from, size);
}

const plain_fault *packed_decode_server(packed_receiver *receiver, plain_decoder *decoder,
                                        const void *bytes, size_t size, server_message *message) {
    if (starts_with(bytes, size, PACKED_STATE)) {
        map_reader from = reader_start(decoder);
        message->kind = SERVER_STATE;
        packed_read_state(receiver, bytes, size, (packed_memory){allocate, &from}, &message->state,
                          reader_fault_slot(&from));
        return reader_fault(&from);
    }
    const plain_fault *fault = plain_decode_server(decoder, bytes, size, message);
    if (!fault && message->kind == SERVER_WELCOME) {
        receiver->id = message->welcome.id;
        memcpy(receiver->origin, message->welcome.origin, sizeof receiver->origin);
    }
    return fault;
}

const plain_fault *packed_skim_server(packed_receiver *receiver, plain_decoder *decoder,
                                      const void *bytes, size_t size, server_message *message) {
    if (!starts_with(bytes, size, PACKED_STATE))
        return packed_decode_server(receiver, decoder, bytes, size, message);
    map_reader from = reader_start(decoder);
    message->kind = SERVER_STATE;
    packed_skim_state(receiver, bytes, size, &message->state, reader_fault_slot(&from));
    return reader_fault(&from);
}
