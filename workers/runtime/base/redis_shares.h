/* How a partition shares Redis's memory among its unread replies, stored fields and edit log.
 *
 * A partition cannot see what others on the same Redis hold, but all see how much is free. So each
 * use is held to a multiple of the *room*, which is what is free below 7/8 of `maxmemory` (a
 * dynamic threshold, as in the shared buffer of a switch). However many uses there are, they stop
 * growing before the room is gone, and the last eighth stays for the entries that clients add.
 * Replies and fields also have a fixed cap. Without a `maxmemory`, only the settings limit them. */
#pragma once
#include "queue/replies.h"
#include "workers/runtime/base/redis_limits.h"

/* All are in bytes, as of the last reading, and UINT64_MAX for no limit. */

uint64_t yard_redis_room(const yard_redis_limits *limits);

/* `unread_limit` is the setting, which is for one client. */
uint64_t yard_redis_client_share(const yard_redis_limits *limits, uint64_t unread_limit);
yard_unread_budget yard_redis_reply_share(const yard_redis_limits *limits, uint64_t unread_limit);

uint64_t yard_redis_field_share(const yard_redis_limits *limits);

/* For an edit log that now has `log_bytes`. */
uint64_t yard_redis_log_share(const yard_redis_limits *limits, uint64_t log_bytes);
