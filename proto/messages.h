// Every message of the wire protocol as a plain struct, whatever the codec. docs/protocol.md gives
// their meaning.
//
// A message owns nothing. Its strings are UTF-8, end in NUL, and are NULL when absent. An id of 0
// means absent. What the server sends is in world space and in double precision; a pose is
// x, y, z, qx, qy, qz, qw.
#pragma once

#include <stddef.h>

#include "collision/view.h"

// The WebSocket subprotocols.
#define PROTO_PLAIN "holdfast.v1"
#define PROTO_PACKED "holdfast.v1.packed"

enum {
    PROTO_MAX_MESSAGE = 65536, // Bytes, from a client.
    PROTO_MAX_DEPTH = 32,      // Nested arrays and maps, the message's own included.
    PROTO_MAX_NAME = 256,      // Bytes of a user's name, a scene's, a topic or a resume secret.
    PROTO_MAX_TOKEN = 8192,
    PROTO_MAX_ROOM_NAME = 64,
    PROTO_POSE = 7,
    PROTO_MATRIX = 16, // Four by four, column by column, as in glTF.
};

// No world coordinate from a client may exceed this.
#define PROTO_MAX_WORLD_COORDINATE 1e12

// The largest whole number that every client holds exactly.
#define PROTO_MAX_TICK (UINT64_C(1) << 53)

typedef enum { ROLE_PARTICIPANT, ROLE_SPECTATOR, ROLE_INSTRUCTOR, ROLE_COUNT } proto_role;

// One whole MessagePack value that is passed on unread. Absent when `size` is 0.
typedef struct {
    const uint8_t *bytes;
    size_t size;
} proto_value;

// Application data, in either direction.
typedef struct {
    const char *topic;
    proto_value data;
    user_id to, from;
} proto_relay;

// ---- Client to server

typedef struct {
    const char *name, *token, *scene, *resume;
    proto_role role;
    bool ghost, scene_changes;
} proto_hello;

typedef enum {
    ACTION_RESET,       // users
    ACTION_MOVE_USER,   // user, position, yaw
    ACTION_REMOVE_USER, // user
    ACTION_LOCK,        // object, locked
    ACTION_SPAWN,       // like, name, position, rotation, falls
    ACTION_MOVE,        // object; and position, rotation, falls, or else value
    ACTION_REMOVE,      // object
    ACTION_RECORD,      // on
    ACTION_LAYER,       // name, on
} proto_action;

// It holds its own strings, so that a copy can go to another thread. An absent name is empty, and
// an absent rotation all zero.
typedef struct {
    int64_t id;
    double position[3], rotation[4], yaw, value;
    proto_action action;
    user_id user;
    object_id object;
    bool has_id; // Set even if the rest does not decode, so that the fault can be its `result`.
    bool users, locked, falls, on, has_yaw, has_value;
    char like[PROTO_MAX_NAME + 1], name[PROTO_MAX_NAME + 1];
} proto_command;

typedef enum {
    CLIENT_HELLO,
    CLIENT_INPUT,
    CLIENT_ACK,
    CLIENT_RELAY,
    CLIENT_PING,
    CLIENT_COMMAND,
    CLIENT_FOLLOW,
} client_kind;

typedef struct {
    client_kind kind;
    bool has_ack; // With CLIENT_INPUT; decoding also sets it for CLIENT_ACK.
    uint64_t ack; // `input.ack` or `ack.tick`.
    union {
        proto_hello hello;
        user_input input;
        proto_relay relay;
        proto_value ping; // `t`
        proto_command command;
        user_id follow; // `user`
    };
} client_message;

// ---- Server to client

typedef enum { DETAIL_UNTRACKED, DETAIL_WRIST, DETAIL_JOINTS } hand_detail;

typedef struct {
    hand_detail detail;
    uint32_t touching; // Bit j: joint j.
    object_id holding;
    bool rounded;             // The packed codec sent it only to within AVATAR_DELTA_JOINT_ERROR.
    double wrist[PROTO_POSE]; // DETAIL_WRIST
    double joints[HAND_JOINTS * 3]; // DETAIL_JOINTS
} proto_hand;

typedef struct {
    user_id id;
    object_id ground;
    double head[PROTO_POSE], feet[3];
    proto_hand hands[HAND_SIDES];
} proto_avatar;

// The part of `you` that others are not told.
typedef struct {
    uint32_t seq, epoch;
    double origin[3];
    float yaw, fade;
    bool grounded, climbing;
    uint32_t bump; // Bit s: bump_segment s.
} proto_rig;

typedef struct {
    object_id id, carrier;
    double pose[PROTO_POSE];
    user_id holder;
    uint32_t hands; // Bit s: the holder's hand_side s.
    double value, target;
    const char *socket; // The name of the one that it sits in.
    bool has_value, has_target, fastened;
    uint32_t other_count;
    object_holder others[OBJECT_MOST_HOLDERS - 1]; // Those who carry it with `holder`.
} proto_object;

typedef struct {
    uint64_t tick;
    proto_rig rig;
    bool has_body;     // False for a spectator, whose `you` has only `seq` and `epoch`.
    proto_avatar body; // The receiver's own; its id is not sent.
    const proto_avatar *users;
    const proto_object *objects;
    size_t user_count, object_count;
} proto_state;

typedef struct {
    user_id id;
    const char *name;
    proto_role role;
} proto_user;

typedef struct {
    const char *type; // "hinge", "slider" or "screw"; NULL for any other object.
    double anchor[3], axis[3];
    double min, max; // Radians or metres.
    bool locked, comes_out, has_spring;
    double spring, speed, pitch; // A speed or a pitch of 0 is absent.
    const char *const *tools;    // Names of objects.
    size_t tool_count;
    const char *labels[2]; // For `min` and `max`.
} proto_joint;

typedef struct {
    bool given, loops;
    double duration;
} proto_animation;

// An object as `welcome` lists it.
typedef struct {
    proto_object now;
    const char *name;
    const char *like; // If it was spawned, the name of the scene's object that it copies.
    const char *mesh; // A URL relative to the scene's.
    double scale[3];
    bool z_up, locked;
    bool has_node; // It is only this node of `mesh`, with `matrix` for the node's transform.
    uint32_t node;
    double matrix[PROTO_MATRIX];
    double min[3], max[3]; // Its bounds in its own frame.
    proto_joint joint;
    proto_animation animation;
    double mass; // 0 is absent.
    object_id parent;
    bool tool, ratchet, climb, has_mate;
    double mate[PROTO_POSE];
} proto_item;

// Whether it moves by itself to where it is sent, and not by hand.
static inline bool proto_item_is_powered(const proto_item *item) {
    return item->animation.given || (item->joint.speed > 0 && !item->joint.has_spring);
}

// What carries a socket or a zone, and the pose of that in its frame.
typedef struct {
    object_id id;
    double pose[PROTO_POSE];
    const char *name;
} proto_parent;

typedef struct {
    const char *name;
    double position[3], radius;
    const char *const *accepts; // Names of objects. With none, it takes any loose one.
    size_t accept_count;
    proto_parent parent;
    bool part, thread; // It is a fastened part's own; it is the hole of a screw.
    bool has_rotation;
    double rotation[4];
} proto_socket;

typedef struct {
    const char *name;
    double position[3], rotation[4], size[3];
    proto_parent parent;
} proto_zone;

typedef struct {
    const char *const *names;
    size_t count;
    uint64_t off; // Bit i: names[i] is switched off.
} proto_layers;

// Where a packed client gets the server's own codec and solver.
typedef struct {
    const char *module, *scene; // URLs relative to the scene's. With no module, there is no solver.
    const char *version;        // Changes with any of the files.
    proto_value objects;        // Bytes, not MessagePack: see world_write_objects.
    const char *parts; // The URL, as those above, of the folder with the scene's other parts.
} proto_solver;

typedef struct {
    user_id id;
    const char *resume;
    uint32_t tick_rate, send_rate;
    const char *scene_name, *scene_url;
    const char *recording; // Its id, while one is on.
    double origin[3];      // Of scene space.
    double strength;
    const proto_user *users;
    const proto_item *objects;
    const proto_socket *sockets;
    const proto_zone *zones;
    size_t user_count, object_count, socket_count, zone_count;
    // Decoding leaves these out.
    proto_value encoded_objects; // If given, so many items in place of `objects`.
    proto_layers layers;
    proto_solver solver;
    const char *scene_version;
    uint64_t fence; // 0 outside a cluster.
} proto_welcome;

// Kinds, reasons and codes are strings, since a client meets ones that it does not know.
typedef struct {
    const char *kind, *reason, *label;
    uint64_t tick;
    user_id user, by;
    object_id object;
    const char *name;
    bool has_role, has_hand;
    proto_role role;
    hand_side hand;
    const proto_item *item;
    proto_value solver; // Bytes, not MessagePack: see world_write_edit. Decoding leaves it out.
} proto_event;

typedef struct {
    int64_t id;
    const char *code, *message; // Of its error, if it has one.
    object_id object;
    bool has_value, has_target;
    double value, target;
} proto_result;

typedef struct {
    const char *code, *message;
    bool fatal, retry;
} proto_error;

typedef struct {
    proto_value t;
    uint64_t tick;
} proto_pong;

typedef enum {
    SERVER_WELCOME,
    SERVER_STATE,
    SERVER_EVENT,
    SERVER_RELAY,
    SERVER_PONG,
    SERVER_ERROR,
    SERVER_RESULT,
    SERVER_UNKNOWN, // A type from a newer server, to be ignored.
} server_kind;

typedef struct {
    server_kind kind;
    union {
        proto_welcome welcome;
        proto_state state;
        proto_event event;
        proto_relay relay;
        proto_pong pong;
        proto_error error;
        proto_result result;
    };
} server_message;
