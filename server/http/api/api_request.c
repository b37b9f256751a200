#include "server/http/api/api_request.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

void api_request_post(mailbox *mailbox, api_request *request) {
    mailbox_post(mailbox, MAIL_ERRAND, &request->channel, &(api_request_mail){request},
                 sizeof(api_request_mail));
}

void api_request_find_record(api_request *request, const byte_buffer *record) {
    request->found = true;
    if (request->kind == API_REQUEST_READ)
        memcpy(memory_extend(&request->record, record->size), record->bytes, record->size);
}

void api_request_free(api_request *request) {
    if (!request)
        return;
    report_free(&request->seen);
    buffer_free(&request->record);
    buffer_free(&request->page.rooms);
    buffer_free(&request->body);
    free(request);
}
