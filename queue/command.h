/* Commands and replies on a connection, for this folder and sdk/client. */
#pragma once
#include "queue/arguments.h"

#define YARD_GROUP "workers"

/* With a client's name, the consumer that holds its waiting jobs: see waiting.h. */
#define YARD_WAITING_PREFIX "waiting/"

static inline void yard_reply_free(redisReply **reply)
{
    freeReplyObject(*reply);
}

/* A redisReply that is freed when its pointer leaves scope, as jansson's json_auto_t is. */
#define yard_auto_reply __attribute__((cleanup(yard_reply_free))) redisReply

/* Adds up to 14 arguments to the command being drafted. Each is a string, a yard_bytes, an integer
 * that is not negative, a yard_id, or what a function of arguments.h returns; any other type does
 * not compile. Put a compound literal in parentheses. `connection` is evaluated more than once.
 *
 *     yard_command_send(connection, "XRANGE", yard_key("edits"), yard_after(id), "+");
 */
#define yard_command_add(connection, ...) YARD_ADD_ALL(connection, __VA_ARGS__)

/* Queues the drafted command. The next flush or receive sends the queue. */
void yard_command_end(yard_connection *connection);

/* Adds the last arguments and queues the command. */
#define yard_command_send(connection, ...)                                                         \
    (yard_command_add(connection, __VA_ARGS__), yard_command_end(connection))

/* The same, with one more argument at the end. A large one is written straight from `last`, with
 * all that is queued before it. With `gives_way` it goes in pieces, between which Redis can serve
 * others. */
void yard_command_send_ending_with(yard_connection *connection, yard_bytes last, bool gives_way);

/* The same in pieces, with a call of `between` after each but the last. It may be NULL, and must
 * not use this connection. */
void yard_command_send_in_pieces(yard_connection *connection, yard_bytes last,
                                 void (*between)(void *context), void *context);

/* Sends the queue without waiting for any reply. */
bool yard_command_flush(yard_connection *connection);

/* The oldest queued command's reply, which the caller frees. NULL on any failure. */
redisReply *yard_command_receive(yard_connection *connection);

/* The same, but it fails unless the reply is an array of at least `count` elements. */
redisReply *yard_command_receive_array(yard_connection *connection, size_t count);

/* Receives a reply and keeps only its number. `number` may be NULL. */
bool yard_command_receive_number(yard_connection *connection, uint64_t *number);

/* Receives a reply and keeps only its text, or "" if it is not one. */
bool yard_command_receive_text(yard_connection *connection, char *text, size_t size);

/* Needed once after opening, before any yard_evalsha. */
bool yard_command_load_scripts(yard_connection *connection);

/* The same, unless they are loaded already. */
static inline bool yard_command_need_scripts(yard_connection *connection)
{
    return connection->script_hashes[0][0] || yard_command_load_scripts(connection);
}

/* These give nothing, or 0, for a reply of another type. */
yard_bytes yard_reply_bytes(const redisReply *reply);
uint64_t yard_reply_number(const redisReply *reply);
yard_id yard_reply_id(const redisReply *reply);
void yard_reply_copy(const redisReply *reply, char *text, size_t size);

/* From a stream's [ID, [field, value, ...]]. */
yard_entry yard_reply_entry(const redisReply *reply);
