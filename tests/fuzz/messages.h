// The promises that both codecs make about whatever they decode.
#pragma once

#include "proto/plain/plain.h"

// One for the whole run, as a thread of the server has.
plain_decoder *messages_decoder(void);

// A refusal can be sent to the peer as an `error`.
void messages_check_fault(const plain_fault *fault);

// The message is within its stated limits, and what the server passes on of it can be read.
void messages_check_client(const client_message *message);

// The message comes through the plain codec again, and once it is rounded no pass changes it.
void messages_check_server(const server_message *message);
