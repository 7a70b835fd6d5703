#include "service/cli/connection.h"

const char *yard_call_partition(const yard_call *call)
{
    if (call->settings.partitions.count == 1)
        return call->settings.partitions.items[0];
    yard_complain("the settings name several partitions; choose one with --partition");
    return NULL;
}

const char *yard_call_redis_url(const yard_call *call, yard_socket_url *socket)
{
    if (!call->settings.embedded)
        return call->settings.redis;
    return yard_embedded_url(call->settings.data_dir, socket) ? socket->text : NULL;
}

bool yard_direct_open(yard_direct *direct, const yard_call *call, const char *partition)
{
    direct->connection = NULL;
    direct->partition = partition;
    yard_socket_url socket;
    const char *url = partition ? yard_call_redis_url(call, &socket) : NULL;
    if (!url)
        return false;
    const char *why;
    if (yard_url_parse(url, &direct->url, &why)) {
        direct->connection =
            yard_connection_create(&direct->url, partition, (uint32_t)call->settings.redis_timeout);
        if (direct->connection && yard_connection_open(direct->connection))
            return true;
        why = direct->connection ? yard_connection_error(direct->connection) : "out of memory";
    }
    yard_complain("%s", why);
    return false;
}
