// The packed codec for states: encoding.
#include "proto/packed/packed.h"
#include "proto/packed/state.h"

enum { MOST_COUNT_BYTES = 10, MOST_YOU_BYTES = 784, MOST_OBJECT_BYTES = 64 };

void packed_state_count(byte_buffer *out, uint64_t count) {
    bit_writer to = bits_begin(out, MOST_COUNT_BYTES);
    bits_put_count(&to, count);
    bits_end(&to);
}

void packed_state_opening(byte_buffer *out, uint64_t ticks) {
    packed_state_count(out, PACKED_STATE);
    packed_state_count(out, ticks);
}

static void put_body(bit_writer *to, const rig_view *rig, const exact_view *exact) {
    bits_put(to, rig->bump, 8);
    bits_put_words(to, (float[]){rig->origin.x, rig->origin.z, rig->yaw}, sizeof(float[3]));
    bits_put_words(to, &exact->feet, sizeof exact->feet);
    bits_put_words(to, &exact->height, sizeof exact->height);
    bits_put_words(to, &exact->head, sizeof exact->head);
    if (rig->fade != 0)
        bits_put_words(to, &rig->fade, sizeof rig->fade);
    if (exact->fall_speed != 0)
        bits_put_words(to, &exact->fall_speed, sizeof exact->fall_speed);
    for (const exact_hand *hand = exact->hands; hand < exact->hands + HAND_SIDES; hand++) {
        if (hand->stopped) {
            bits_put_words(to, &hand->palm, sizeof hand->palm);
            bits_put_words(to, hand->shape, sizeof hand->shape);
        }
    }
}

static bool is_raised(const rig_view *rig, const exact_view *exact) {
    return exact && rig->origin.y != exact->feet.y;
}

void packed_state_you(byte_buffer *out, const rig_view *rig, const exact_view *exact,
                      proto_value restatement) {
    uint32_t flags = 0;
    if (exact)
        flags = YOU_HAVE_BODY | rig->grounded * YOU_GROUNDED | (rig->fade != 0) * YOU_FADE |
                (exact->fall_speed != 0) * YOU_FALL | is_raised(rig, exact) * YOU_RAISED |
                (exact->hands[HAND_LEFT].stopped | exact->hands[HAND_RIGHT].stopped << 1) *
                    YOU_LEFT_STOPPED;
    bit_writer to = bits_begin(out, MOST_YOU_BYTES);
    bits_put_count(&to, rig->seq);
    bits_put_count(&to, rig->epoch);
    bits_put(&to, flags | (restatement.size > 0) * YOU_RESTATED, 8);
    if (exact)
        put_body(&to, rig, exact);
    if (restatement.size > 0)
        bits_put_count(&to, restatement.size);
    bits_end(&to);
    buffer_append(out, restatement.bytes, restatement.size);
}

void packed_state_closing(byte_buffer *out, const rig_view *rig, const exact_view *exact) {
    if (!is_raised(rig, exact))
        return;
    bit_writer to = bits_begin(out, sizeof rig->origin.y);
    bits_put_words(&to, &rig->origin.y, sizeof rig->origin.y);
    bits_end(&to);
}

void packed_state_object(byte_buffer *out, object_id id, const object_view *view,
                         const char *socket) {
    uint32_t hands = view->holder ? view->hands : 0;
    bit_writer to = bits_begin(out, MOST_OBJECT_BYTES);
    bits_put_count(&to, id);
    bits_put(&to, hands | view->jointed * OBJECT_VALUE | (socket != NULL) * OBJECT_SOCKET, 8);
    bits_put_words(&to, &view->pose, sizeof view->pose);
    if (hands)
        bits_put_count(&to, view->holder);
    if (view->jointed)
        bits_put_words(&to, &view->value, sizeof view->value);
    if (socket)
        bits_put_count(&to, strlen(socket));
    bits_end(&to);
    if (socket)
        buffer_append(out, socket, strlen(socket));
}
