/* Commands and replies on a connection, for the rest of this folder. */
#pragma once
#include "queue/wire.h"

#define YARD_GROUP "workers"

/* Adds arguments to the command being drafted. `words` are separated by single spaces, and each
 * is a constant or one of:
 *
 *   %s  const char *     %k  const char *: a key of the partition
 *   %b  yard_bytes       %K  const char *, yard_bytes: a key in two parts
 *   %u  uint64_t         %L  yard_script: EVALSHA and its hash
 *   %i  yard_id          %B  yard_bytes, yard_bytes: one argument in two parts
 *                        %a  yard_id: the start of a range that begins just after it
 */
void yard_command_add(yard_connection *connection, const char *words, ...);

/* Adds the last arguments, if any, and queues the command. The next receive sends the queue. */
void yard_command_send(yard_connection *connection, const char *words, ...);

/* The same, with one more argument at the end. A large one is written straight from `last`, with
 * all that is queued before it. With `gives_way` it goes in pieces, between which Redis can serve
 * others. */
void yard_command_send_ending_with(yard_connection *connection, yard_bytes last, bool gives_way);

/* Sends the queue without waiting for any reply. */
bool yard_command_flush(yard_connection *connection);

/* The oldest queued command's reply, which the caller frees. NULL on any failure. */
redisReply *yard_command_receive(yard_connection *connection);

/* The same, but it fails unless the reply is an array of at least `count` elements. */
redisReply *yard_command_receive_array(yard_connection *connection, size_t count);

/* Receives a reply and keeps only its number. `number` may be NULL. */
bool yard_command_receive_number(yard_connection *connection, uint64_t *number);

/* Needed once after opening, before any %L. */
bool yard_command_load_scripts(yard_connection *connection);

/* These give nothing, or 0, for a reply of another type. */
yard_bytes yard_reply_bytes(const redisReply *reply);
uint64_t yard_reply_number(const redisReply *reply);
yard_id yard_reply_id(const redisReply *reply);
void yard_reply_copy(const redisReply *reply, char *text, size_t size);

/* From a stream's [ID, [field, value, ...]]. */
yard_entry yard_reply_entry(const redisReply *reply);
