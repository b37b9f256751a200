#include "collision/blow.h"

#include "collision/tolerance.h"

vec3 blow_shortfall(const proxy *resolved, const hand_form *target, int link) {
    return vec_sub(form_link(target, link).b, form_link(&resolved->form, link).b);
}

blow blow_at(const hand_context *context, hand_side side, const contact *met, uint32_t tool,
             vec3 rest) {
    vec3 velocity = quat_rotate(context->rig_frame.rotation, context->hands[side].device.velocity);
    vec3 normal = met->hit.normal;
    return (blow){met->object,
                  tool,
                  met->hit.point,
                  normal,
                  -vec_dot(rest, normal),
                  -vec_dot(velocity, normal)};
}

blow blow_of_step(const hand_context *context, hand_side side, const hand_form *target) {
    const hand *striker = &context->hands[side];
    const proxy *resolved = &striker->proxy;
    if (striker->carrying && resolved->struck.object)
        return blow_at(context, side, &resolved->struck, striker->holding,
                       vec_sub(target->palm.position, resolved->form.palm.position));
    blow deepest = {.depth = PUSH_MIN_DEPTH};
    for (uint32_t links = resolved->touching; links; links &= links - 1) {
        int link = __builtin_ctz(links);
        uint32_t id = resolved->contacts[link].object;
        if (!id || id == striker->holding || !object_at(context->all, id)->pushable ||
            object_at(context->all, id)->joint)
            continue;
        contact at = proxy_contact(resolved, context->all, link);
        blow press = blow_at(context, side, &at, 0, blow_shortfall(resolved, target, link));
        if (press.depth > deepest.depth)
            deepest = press;
    }
    return deepest;
}
