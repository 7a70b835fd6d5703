#include "queue/info.h"

#include <stdlib.h>
#include <string.h>

#include "queue/command.h"

static bool has(const redisReply *info, const char *text)
{
    return info->str && strstr(info->str, text);
}

/* 0 if there is no such line. */
static uint64_t number_after(const redisReply *info, const char *label)
{
    const char *line = info->str ? strstr(info->str, label) : NULL;
    return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

bool yard_info_memory(yard_connection *connection, yard_redis_memory *memory)
{
    yard_command_send(connection, "INFO", "memory");
    yard_auto_reply *info = yard_command_receive(connection);
    if (!info)
        return false;
    uint64_t used = number_after(info, "\nused_memory:");
    uint64_t buffers = number_after(info, "\nmem_not_counted_for_evict:");
    *memory =
        (yard_redis_memory){number_after(info, "\nmaxmemory:"), used > buffers ? used - buffers : 0,
                            has(info, "\nmaxmemory_policy:volatile-")};
    return true;
}

/* Redis writes its buffer after each round of commands, unless that fails or, under `appendfsync
 * everysec`, a sync of its own is running. */
bool yard_info_aof_is_written(yard_connection *connection, bool *is_written)
{
    yard_command_send(connection, "INFO", "persistence");
    yard_auto_reply *info = yard_command_receive(connection);
    if (!info)
        return false;
    bool has_failed = has(info, "\naof_last_write_status:err");
    *is_written = has(info, "\naof_enabled:0") || has(info, "\naof_buffer_length:0") ||
                  has(info, "\naof_pending_bio_fsync:0");
    return !has_failed || yard_connection_fail(connection, "it cannot write its append-only file");
}
