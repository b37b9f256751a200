#include "server/storage/redis/request.h"

#include "server/auth/secret.h"

requester requester_create(const redis_url *where) {
    requester made = {.link.where = where};
    secret_random(made.node, sizeof made.node - 1);
    return made;
}

static void begin(requester *from, const char *function, const char *room) {
    redis_begin_call(&from->link, function);
    redis_add_text(&from->link, room);
    redis_add_text(&from->link, from->node);
    redis_add_number(&from->link, ++from->turn);
}

void request_claim(requester *from, const char *room, const catalog *scenes) {
    begin(from, "claim", room);
    redis_add_scenes(&from->link, scenes);
}

void request_keep(requester *from, const char *room, const room_news *news) {
    redis_connection *redis = &from->link;
    begin(from, "keep", room);
    redis_add_number(redis, (int64_t)news->fence);
    redis_add_number(redis, news->releases);
    redis_add_number(redis, news->deletes);
    redis_add_number(redis, (int64_t)news->users);
    redis_add_text(redis, news->scene ? news->scene : "");
    redis_add_number(redis, news->touched);
    redis_add_bytes(redis, news->record.bytes, news->record.size);
}
