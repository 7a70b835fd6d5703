#include "queue/info.h"

#include <string.h>

#include "queue/command.h"

static redisReply *read_section(yard_connection *connection, const char *section)
{
    yard_command_send(connection, "INFO", section);
    return yard_command_receive(connection);
}

static bool has(const redisReply *info, const char *text)
{
    return info->str && strstr(info->str, text);
}

bool yard_info_evicts_volatile(yard_connection *connection, bool *evicts)
{
    redisReply *info = read_section(connection, "memory");
    if (!info)
        return false;
    *evicts = has(info, "\nmaxmemory_policy:volatile-");
    freeReplyObject(info);
    return true;
}

/* Redis writes its buffer after each round of commands, unless that fails or, under `appendfsync
 * everysec`, a sync of its own is running. */
bool yard_info_aof_is_written(yard_connection *connection, bool *is_written)
{
    redisReply *info = read_section(connection, "persistence");
    if (!info)
        return false;
    bool has_failed = has(info, "\naof_last_write_status:err");
    *is_written = has(info, "\naof_enabled:0") || has(info, "\naof_buffer_length:0") ||
                  has(info, "\naof_pending_bio_fsync:0");
    freeReplyObject(info);
    return !has_failed || yard_connection_fail(connection, "it cannot write its append-only file");
}
