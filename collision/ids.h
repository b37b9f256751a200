// The numbers that name objects and users. Each has its own type, so that the compiler refuses one
// in place of another. All count from 1, and 0 is none.
#pragma once

// What clients, events and saved rooms call an object. It is never given to another object.
typedef enum object_id { NO_OBJECT_ID } object_id;

// Where an object is in a world's arrays: first the scene's own objects, whose ids equal their
// slots, and then spawned ones, whose slots are used again. In a contact, 0 is the static scene.
typedef enum object_slot { NO_SLOT } object_slot;

typedef enum user_id { NO_USER } user_id;

// What a loose object rides on: another object, or a hand (collision/object/riders.h).
typedef enum carrier_ref { NO_CARRIER } carrier_ref;

_Static_assert(sizeof(object_id) == 4 && (object_id)-1 > 0, "these are unsigned 32-bit numbers");
