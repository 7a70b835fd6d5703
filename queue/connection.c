#include "queue/connection.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "queue/command.h"

enum { MAX_REDIRECTS = 5, SENTINEL_TIMEOUT_MS = 500, OLDEST_MAJOR_VERSION = 7 };

yard_connection *yard_connection_create(const yard_url *url, const char *partition,
                                        uint32_t timeout_ms)
{
    yard_connection *connection = malloc(sizeof *connection);
    if (connection) {
        /* Most connections use little of the buffer, whose other pages then take no memory. */
        memset(connection, 0, offsetof(yard_connection, filter.bytes));
        connection->url = url;
        connection->timeout_ms = timeout_ms;
        snprintf(connection->key_prefix, sizeof connection->key_prefix, YARD_KEY_PREFIX, partition);
    }
    return connection;
}

static void release(yard_connection *connection)
{
    if (!connection)
        return;
    yard_connection_close(connection);
    free(connection->draft.arguments.items);
    free(connection->output.items);
    free(connection->own_url);
    free(connection);
}

void yard_connection_destroy(yard_connection *connection)
{
    if (connection)
        release(connection->sentinel);
    release(connection);
}

static bool log_in(yard_connection *connection, const char *user, const char *password)
{
    if (user[0])
        yard_command_send(connection, "AUTH", user, password);
    else if (password[0])
        yard_command_send(connection, "AUTH", password);
    return (!user[0] && !password[0]) || yard_command_receive_number(connection, NULL);
}

static bool ask_sentinel(yard_connection *asker, yard_address sentinel, yard_address *primary)
{
    const yard_url *url = asker->url;
    if (!yard_connection_is_open(asker) &&
        !(yard_wire_connect(asker, sentinel, false) &&
          log_in(asker, url->sentinel_user, url->sentinel_password)))
        return false;
    yard_command_send(asker, "SENTINEL", "get-master-addr-by-name", url->primary);
    yard_auto_reply *reply = yard_command_receive(asker);
    bool known = reply && reply->elements == 2;
    if (known) {
        yard_reply_copy(reply->element[0], primary->host, sizeof primary->host);
        primary->port = (int)(yard_reply_number(reply->element[1]) & UINT16_MAX);
    }
    return known || yard_connection_fail(asker, "this sentinel does not know the primary's name");
}

static bool find_primary(yard_connection *connection, yard_address *primary)
{
    const yard_url *url = connection->url;
    if (!connection->sentinel)
        connection->sentinel = yard_connection_create(url, "", SENTINEL_TIMEOUT_MS);
    for (size_t tries = 0; connection->sentinel && tries < url->host_count; tries++) {
        if (ask_sentinel(connection->sentinel, url->hosts[connection->host_index], primary))
            return true;
        connection->host_index = (connection->host_index + 1) % url->host_count;
    }
    snprintf(connection->error, sizeof connection->error, "%s",
             connection->sentinel ? connection->sentinel->error : "no memory for a connection");
    return false;
}

bool yard_connection_was_failed_over(yard_connection *connection)
{
    yard_address primary = {0};
    return connection->url->primary[0] && find_primary(connection, &primary) &&
           (primary.port != connection->address.port ||
            strcmp(primary.host, connection->address.host) != 0);
}

/* Any command on one of the partition's keys makes a Cluster node say who has them. */
static bool open_at(yard_connection *connection, yard_address address, bool is_referral)
{
    const yard_url *url = connection->url;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        connection->redirect.port = 0;
        if (!yard_wire_connect(connection, address, is_referral || redirects > 0) ||
            !log_in(connection, url->user, url->password))
            return false;
        if (url->database != 0) {
            yard_command_send(connection, "SELECT", (unsigned)url->database);
            yard_command_receive_number(connection, NULL);
        }
        yard_command_send(connection, "XLEN", yard_key("edits"));
        if (yard_command_receive_number(connection, NULL))
            return true;
        if (connection->redirect.port == 0)
            return false;
        address = connection->redirect;
    }
    return false;
}

/* Only a connection that goes on asking keeps its connection to the sentinel. */
static bool open_at_primary(yard_connection *connection)
{
    yard_address primary = {0};
    if (!find_primary(connection, &primary))
        return false;
    yard_connection_close(connection->sentinel);
    return open_at(connection, primary, true);
}

bool yard_connection_open(yard_connection *connection)
{
    yard_connection_close(connection);
    connection->failure = YARD_FAILURE_OTHER;
    connection->identity[0] = '\0';
    if (connection->url->primary[0])
        return open_at_primary(connection);
    if (connection->redirect.port != 0 && open_at(connection, connection->redirect, true))
        return true;
    const yard_url *url = connection->url;
    for (size_t tries = 0; tries < url->host_count; tries++) {
        if (open_at(connection, url->hosts[connection->host_index], false))
            return true;
        connection->host_index = (connection->host_index + 1) % url->host_count;
    }
    return false;
}

yard_connection *yard_connection_dial(const char *url, const char *partition, uint32_t timeout_ms,
                                      char *why, size_t why_size)
{
    const char *cause = "out of memory";
    yard_connection *connection = yard_connection_create(NULL, partition, timeout_ms);
    if (connection && (connection->url = connection->own_url = malloc(sizeof(yard_url))) &&
        yard_url_parse(url, connection->own_url, &cause)) {
        if (yard_connection_open(connection))
            return connection;
        cause = connection->error;
    }
    snprintf(why, why_size, "%s", cause);
    yard_connection_destroy(connection);
    return NULL;
}

/* The value on the line that begins with `label`, which includes the newline before it. */
static yard_bytes info_value(const char *info, const char *label)
{
    const char *line = strstr(info, label);
    const char *value = line ? line + strlen(label) : "";
    return (yard_bytes){value, strcspn(value, "\r\n")};
}

static bool read_info(yard_connection *connection, const char *info, yard_server *server)
{
    yard_bytes version = info_value(info, "\nredis_version:");
    if (strtol(version.at, NULL, 10) < OLDEST_MAJOR_VERSION)
        return yard_connection_fail(connection,
                                    "version 7.0 or later is needed, and this is \"%.*s\"",
                                    (int)version.size, version.at);
    if (!yard_bytes_are(info_value(info, "\nrole:"), "master"))
        return yard_connection_fail(connection, "it is a replica, not a primary");
    yard_bytes run = info_value(info, "\nrun_id:");
    yard_bytes history = info_value(info, "\nmaster_replid:");
    snprintf(server->identity, sizeof server->identity, "%.*s/%.*s", (int)run.size, run.at,
             (int)history.size, history.at);
    if (!connection->identity[0])
        memcpy(connection->identity, server->identity, sizeof connection->identity);
    if (!yard_number_parse(info_value(info, "\nmaxmemory:"), &server->max_memory))
        server->max_memory = 0;
    if (!yard_number_parse(info_value(info, "\nused_memory:"), &server->used_memory))
        server->used_memory = 0;
    yard_bytes policy = info_value(info, "\nmaxmemory_policy:");
    server->evicts_any_key = server->max_memory && yard_bytes_begin_with(policy, "allkeys-");
    server->needs_syncing = strstr(info, "/" YARD_EMBEDDED_CONFIG "\r\n") &&
                            yard_bytes_are(info_value(info, "\naof_enabled:"), "1");
    return true;
}

bool yard_connection_inspect(yard_connection *connection, yard_server *server)
{
    yard_command_send(connection, "INFO");
    yard_auto_reply *reply = yard_command_receive(connection);
    return reply && read_info(connection, reply->str ? reply->str : "", server);
}

bool yard_connection_time(yard_connection *connection, uint64_t *now_us)
{
    yard_command_send(connection, "TIME");
    yard_auto_reply *reply = yard_command_receive_array(connection, 2);
    if (!reply)
        return false;
    *now_us = yard_reply_number(reply->element[0]) * 1000000 + yard_reply_number(reply->element[1]);
    return true;
}
