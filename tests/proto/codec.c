#include "tests/proto/codec.h"

#include <check.h>

#include "tests/support/encode_client.h"

static byte_buffer encoded;

plain_decoder *codec_decoder(void) {
    static plain_decoder *decoder;
    if (!decoder)
        decoder = plain_decoder_create();
    return decoder;
}

byte_buffer *codec_encode_client(const client_message *message) {
    buffer_clear(&encoded);
    encode_client_plain(&encoded, message);
    return &encoded;
}

byte_buffer *codec_encode_server(const server_message *message) {
    buffer_clear(&encoded);
    plain_encode_server(&encoded, message);
    return &encoded;
}

static void assert_no_fault(const plain_fault *fault) {
    ck_assert_str_eq(fault ? fault->message : "", "");
}

client_message codec_client(const client_message *message) {
    client_message decoded;
    codec_encode_client(message);
    assert_no_fault(plain_decode_client(codec_decoder(), encoded.bytes, encoded.size, &decoded));
    return decoded;
}

server_message codec_server(const server_message *message) {
    server_message decoded;
    codec_encode_server(message);
    assert_no_fault(plain_decode_server(codec_decoder(), encoded.bytes, encoded.size, &decoded));
    return decoded;
}
