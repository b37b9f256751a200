// Round trips through the plain codec. What comes back lasts until the next call.
#pragma once

#include "proto/plain/plain.h"

plain_decoder *codec_decoder(void);

// The bytes of a message.
byte_buffer *codec_encode_client(const client_message *message);
byte_buffer *codec_encode_server(const server_message *message);

// Each fails the test if the message does not decode.
client_message codec_client(const client_message *message);
server_message codec_server(const server_message *message);
