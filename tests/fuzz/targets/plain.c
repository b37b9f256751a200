// The plain codec. An input is one message, which is read as a client's and as the server's.
#include "tests/fuzz/engine.h"
#include "tests/fuzz/messages.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    plain_decoder *decoder = messages_decoder();
    client_message from_client;
    const plain_fault *fault = plain_decode_client(decoder, bytes, size, &from_client);
    if (fault)
        messages_check_fault(fault);
    else
        messages_check_client(&from_client);

    server_message from_server;
    fault = plain_decode_server(decoder, bytes, size, &from_server);
    if (fault)
        messages_check_fault(fault);
    else
        messages_check_server(&from_server);
    return 0;
}
