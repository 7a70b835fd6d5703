/* The text in which each worker tells the others what it has used lately. It is deleted when the
 * worker is forgotten, or when it expires. */
#pragma once
#include "queue/connection.h"
#include "queue/token.h"

/* It works in a full Redis too, so the caller must bound the size. */
bool yard_working_sets_store(yard_connection *connection, const yard_token *worker, yard_bytes text,
                             uint32_t ttl_ms);

/* Passes `read` the text, which is empty if there is none. */
bool yard_working_sets_fetch(yard_connection *connection, const yard_token *worker,
                             void (*read)(void *context, yard_bytes text), void *context);
