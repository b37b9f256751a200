#include "server/http/api/api_request.h"

#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

void errand_post(mailbox *box, errand *job) {
    mailbox_post(box, MAIL_ERRAND, &job->channel, &(errand_mail){job}, sizeof(errand_mail));
}

void errand_find_record(errand *job, const byte_buffer *record) {
    job->found = true;
    if (job->kind == ERRAND_READ)
        memcpy(memory_extend(&job->record, record->size), record->bytes, record->size);
}

void errand_free(errand *job) {
    if (!job)
        return;
    report_free(&job->seen);
    buffer_free(&job->record);
    buffer_free(&job->page.rooms);
    buffer_free(&job->body);
    free(job);
}
