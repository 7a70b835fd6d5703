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

yard_connection *yard_call_connect(const yard_call *call, const char *partition)
{
    yard_socket_url socket;
    const char *url = partition ? yard_call_redis_url(call, &socket) : NULL;
    if (!url)
        return NULL;
    char why[512];
    yard_connection *connection = yard_connection_dial(
        url, partition, (uint32_t)call->settings.redis_timeout, why, sizeof why);
    if (!connection)
        yard_complain("%s", why);
    return connection;
}

int yard_call_disconnect(yard_connection *connection)
{
    int status = yard_connection_is_open(connection)
                     ? YARD_EXIT_OK
                     : yard_complain("%s", yard_connection_error(connection));
    yard_connection_destroy(connection);
    return status;
}
