#include "tests/support/jitter.h"

#include <math.h>

static float gaussian(random_source *random) {
    float size = sqrtf(-2 * logf(1 - random_between(random, 0, 1)));
    return size * cosf(random_between(random, 0, 2 * VEC_PI));
}

void jitter_add(jitter *noise, vec3 *joints, int count, float dt) {
    float kept = noise->begun && noise->memory > 0 ? expf(-dt / noise->memory) : 0;
    float fresh = noise->deviation * sqrtf(1 - kept * kept);
    noise->begun = true;
    for (int joint = 0; joint < count; joint++) {
        float x = gaussian(&noise->random);
        float y = gaussian(&noise->random);
        vec3 drawn = {x, y, gaussian(&noise->random)};
        noise->errors[joint] = vec_mad(vec_scale(noise->errors[joint], kept), drawn, fresh);
        joints[joint] = vec_add(joints[joint], noise->errors[joint]);
    }
}
