#include "proto/packed/numbers.h"

#include "proto/packed/packed_quat.h"

void numbers_check(number_reader *from, const char *key, double number, bool in_world) {
    double limit = in_world ? PROTO_MAX_WORLD_COORDINATE : INPUT_MAX_COORDINATE;
    if (number - number != 0)
        fault_note(from->fault, ERROR_NOT_FINITE, key, "must be finite");
    else if (from->is_input && (number < -limit || number > limit))
        fault_note(from->fault, ERROR_INVALID, key,
                   in_world ? "must be within 1e+12 of zero" : "must be within 1e+06 of zero");
}

float numbers_get_float(number_reader *from, const char *key) {
    float number;
    bits_get_words(&from->bits, &number, sizeof number);
    numbers_check(from, key, number, false);
    return number;
}

vec3 numbers_get_point(number_reader *from, const char *key) {
    float x = numbers_get_float(from, key);
    float y = numbers_get_float(from, key);
    return (vec3){x, y, numbers_get_float(from, key)};
}

pose numbers_get_pose(number_reader *from, const char *key) {
    vec3 position = numbers_get_point(from, key);
    if (from->is_input)
        return (pose){position, packed_quat_get(&from->bits, NUMBERS_INPUT_ROTATION_BITS)};
    vec3 axis = numbers_get_point(from, key);
    return (pose){position, {axis.x, axis.y, axis.z, numbers_get_float(from, key)}};
}
