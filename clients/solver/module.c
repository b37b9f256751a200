#include "clients/solver/module.h"

#include <stdlib.h>
#include <string.h>

#include "clients/solver/arena.h"
#include "clients/solver/debug_view.h"
#include "clients/solver/frame.h"
#include "clients/solver/parts.h"
#include "clients/solver/report.h"

#define NO_MEMORY "there is not enough memory"

static struct {
    byte_buffer input, output;
    baked_scene *baked;
    size_t baked_size;
    packed_receiver receiver;
    predictor *predictor;
    arena blocks;
    proto_state state; // The last one that was read, in `blocks`.
} module;

static bool fail(const char *cause) {
    buffer_clear(&module.output);
    buffer_append(&module.output, cause, strlen(cause));
    return false;
}

static byte_buffer *new_output(void) {
    buffer_clear(&module.output);
    return &module.output;
}

static bool finish(void) {
    return !module.output.failed || fail(NO_MEMORY);
}

void *solver_input(size_t size) {
    buffer_clear(&module.input);
    return buffer_extend(&module.input, size);
}

const void *solver_output(void) {
    return module.output.bytes;
}

size_t solver_output_size(void) {
    return module.output.size;
}

static void stop(void) {
    predictor_free(module.predictor);
    module.predictor = NULL;
    packed_receiver_free(&module.receiver);
}

void *solver_scene(size_t size) {
    stop();
    parts_close();
    free(module.baked);
    module.baked_size = size;
    module.baked = malloc(size);
    return module.baked;
}

bool solver_start(user_id user, uint32_t tick_rate, double origin_x, double origin_y,
                  double origin_z) {
    stop();
    module.receiver = (packed_receiver){.id = user, .origin = {origin_x, origin_y, origin_z}};
    if (!module.baked)
        return true;
    if (module.baked_size < sizeof(baked_scene) || module.baked->size != module.baked_size)
        return fail("the baked scene is not whole");
    if (!parts_open(module.baked))
        return fail(NO_MEMORY);
    module.predictor = predictor_create(
        module.baked, (proto_value){module.input.bytes, module.input.size}, tick_rate);
    return module.predictor || fail("the room's objects do not fit the baked scene");
}

static void write_result(byte_buffer *out, const reconcile_result *result) {
    map_writer map = writer_map(out);
    writer_flag(&map, "corrected", result->corrected);
    writer_flag(&map, "replayed", result->replayed);
    if (result->following) {
        writer_flag(&map, "following", true);
    } else if (result->restated) {
        writer_whole(&map, "predicted_hash", result->predicted_hash);
        writer_whole(&map, "restated_hash", result->restated_hash);
    }
}

bool solver_receive(void) {
    arena_free(&module.blocks);
    module.state = (proto_state){0};
    server_message message = {.kind = SERVER_STATE};
    plain_fault fault = {.code = ERROR_NONE};
    packed_read_state(&module.receiver, module.input.bytes, module.input.size,
                      (packed_memory){arena_allocate, &module.blocks}, &message.state, &fault);
    if (fault.code != ERROR_NONE)
        return fail(fault.message);
    module.state = message.state;
    reconcile_result result = {0};
    if (module.predictor && message.state.has_body)
        result = predictor_confirm(module.predictor, &module.receiver, &message.state);
    if (result.failed)
        return fail("the state does not fit the baked scene");
    writer_put_array(new_output(), 2);
    plain_encode_server(&module.output, &message);
    write_result(&module.output, &result);
    return finish();
}

bool solver_objects(void) {
    writer_put_array(new_output(), module.state.object_count);
    for (size_t i = 0; i < module.state.object_count; i++)
        plain_state_object(&module.output, &module.state.objects[i]);
    return finish();
}

static bool predicts(void) {
    return module.predictor && module.predictor->shown;
}

bool solver_frame(bool sent) {
    if (module.input.size < sizeof(frame_numbers))
        return fail("the frame is cut short");
    client_message message;
    frame_read((const frame_numbers *)module.input.bytes, &message);
    message.input.restate |= predicts() && module.predictor->asking;
    if (predicts() && sent)
        predictor_stamp(module.predictor, &message.input);
    packed_write_input(new_output(), &message);
    if (!finish())
        return false;

    // What is predicted is what the server will read: rounded, and by the same code.
    plain_fault fault = {.code = ERROR_NONE};
    packed_read_input(module.output.bytes, module.output.size, &message, &fault);
    if (fault.code != ERROR_NONE)
        return fail(fault.message);
    if (predicts() && sent)
        return predictor_send(module.predictor, &message.input) || fail(NO_MEMORY);
    if (predicts())
        predictor_preview(module.predictor, &message.input);
    return true;
}

bool solver_edit(void) {
    new_output();
    return !module.predictor ||
           predictor_edit(module.predictor, (proto_value){module.input.bytes, module.input.size}) ||
           fail("the change does not fit the baked scene");
}

void solver_forget(user_id user) {
    if (module.predictor)
        crowd_forget(&module.predictor->others, user);
}

bool solver_next_part(bool busy) {
    new_output();
    if (predicts())
        parts_choose(&module.predictor->shown->collision,
                     module.predictor->shown->user.rig.body.feet, busy, &module.output);
    return finish();
}

bool solver_part(void) {
    new_output();
    return parts_add(module.input.bytes, module.input.size) || fail("the part was not taken");
}

static bool can_report(void) {
    new_output();
    return predicts() || fail("nothing is predicted");
}

bool solver_view(void) {
    if (!can_report())
        return false;
    report_view(&module.output, module.predictor);
    return finish();
}

bool solver_ray(double x, double y, double z, float along_x, float along_y, float along_z,
                float range) {
    if (!can_report())
        return false;
    vec3 direction = vec_unit((vec3){along_x, along_y, along_z}, (vec3){0, 0, -1});
    report_ray(&module.output, module.predictor, (double[]){x, y, z}, direction,
               clamp_f(range, 0, INPUT_MAX_COORDINATE));
    return finish();
}

bool solver_teleport(double x, double y, double z) {
    if (!can_report())
        return false;
    report_teleport(&module.output, module.predictor, (double[]){x, y, z});
    return finish();
}

bool solver_workings(float range) {
    if (!can_report())
        return false;
    debug_view_write(&module.output, module.predictor, range);
    return finish();
}
