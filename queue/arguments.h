/* The types that an argument of a Redis command can have, and the macro that adds a list of them.
 * Use it through command.h. */
#pragma once
#include "queue/wire.h"

typedef struct {
    yard_bytes first, second;
    bool is_key; /* the partition's prefix goes before them */
} yard_concatenation;

typedef struct {
    yard_id id;
} yard_exclusive_id;

typedef struct {
    yard_script script;
} yard_script_call;

/* One argument in two parts. */
static inline yard_concatenation yard_joined(yard_bytes first, yard_bytes second)
{
    return (yard_concatenation){first, second, false};
}

/* One of the partition's keys of a kind, such as "reply:" and a client's name. */
static inline yard_concatenation yard_key_of(const char *kind, const char *name)
{
    return (yard_concatenation){yard_bytes_of(kind), yard_bytes_of(name), true};
}

static inline yard_concatenation yard_key(const char *name)
{
    return (yard_concatenation){.first = yard_bytes_of(name), .is_key = true};
}

/* The start of a range that begins just after this ID. */
static inline yard_exclusive_id yard_after(yard_id id)
{
    return (yard_exclusive_id){id};
}

/* Begins a command that runs a script. Its keys must come next, and are counted for it. */
static inline yard_script_call yard_evalsha(yard_script script)
{
    return (yard_script_call){script};
}

void yard_command_add_text(yard_connection *connection, const char *text);
void yard_command_add_bytes(yard_connection *connection, yard_bytes bytes);
void yard_command_add_number(yard_connection *connection, uint64_t number);
void yard_command_add_id(yard_connection *connection, yard_id id);
void yard_command_add_concatenation(yard_connection *connection, yard_concatenation argument);
void yard_command_add_exclusive_id(yard_connection *connection, yard_exclusive_id start);
void yard_command_add_script(yard_connection *connection, yard_script_call call);

/* clang-format off */
#define YARD_ADD_1(c, a) _Generic((a),                                                             \
    char *: yard_command_add_text, const char *: yard_command_add_text,                            \
    bool: yard_command_add_number, int: yard_command_add_number,                                   \
    unsigned: yard_command_add_number, unsigned long: yard_command_add_number,                     \
    unsigned long long: yard_command_add_number,                                                   \
    yard_bytes: yard_command_add_bytes, yard_id: yard_command_add_id,                              \
    yard_concatenation: yard_command_add_concatenation,                                            \
    yard_exclusive_id: yard_command_add_exclusive_id,                                              \
    yard_script_call: yard_command_add_script)(c, a)
/* clang-format on */
#define YARD_ADD_2(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_1(c, __VA_ARGS__)
#define YARD_ADD_3(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_2(c, __VA_ARGS__)
#define YARD_ADD_4(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_3(c, __VA_ARGS__)
#define YARD_ADD_5(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_4(c, __VA_ARGS__)
#define YARD_ADD_6(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_5(c, __VA_ARGS__)
#define YARD_ADD_7(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_6(c, __VA_ARGS__)
#define YARD_ADD_8(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_7(c, __VA_ARGS__)
#define YARD_ADD_9(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_8(c, __VA_ARGS__)
#define YARD_ADD_10(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_9(c, __VA_ARGS__)
#define YARD_ADD_11(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_10(c, __VA_ARGS__)
#define YARD_ADD_12(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_11(c, __VA_ARGS__)
#define YARD_ADD_13(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_12(c, __VA_ARGS__)
#define YARD_ADD_14(c, a, ...) YARD_ADD_1(c, a), YARD_ADD_13(c, __VA_ARGS__)
#define YARD_ADD_N(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) YARD_ADD_##count
#define YARD_ADD_ALL(c, ...)                                                                       \
    (YARD_ADD_N(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(c, __VA_ARGS__))
