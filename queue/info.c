#include "queue/info.h"

#include <string.h>

#include "queue/command.h"

static bool has(const redisReply *info, const char *text)
{
    return info->str && strstr(info->str, text);
}

bool yard_info_evicts_volatile(yard_connection *connection, bool *evicts)
{
    yard_command_send(connection, "INFO", "memory");
    yard_auto_reply *info = yard_command_receive(connection);
    if (info)
        *evicts = has(info, "\nmaxmemory_policy:volatile-");
    return info != NULL;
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
