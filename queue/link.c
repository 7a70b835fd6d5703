#include "queue/link.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "queue/command.h"
#include "queue/tls.h"

enum { MAX_REDIRECTS = 5, SENTINEL_TIMEOUT_MS = 500, OLDEST_MAJOR_VERSION = 7 };

yard_link *yard_link_create(const yard_url *url, const char *partition, uint32_t timeout_ms)
{
    yard_link *link = calloc(1, sizeof *link);
    if (link) {
        link->url = url;
        link->timeout_ms = timeout_ms;
        snprintf(link->key_prefix, sizeof link->key_prefix, YARD_KEY_PREFIX, partition);
    }
    return link;
}

void yard_link_close(yard_link *link)
{
    if (link->connection)
        redisFree(link->connection);
    link->connection = NULL;
}

void yard_link_destroy(yard_link *link)
{
    if (!link)
        return;
    yard_link_close(link);
    free(link->draft.bytes);
    free(link);
}

bool yard_link_is_open(const yard_link *link)
{
    return link->connection != NULL;
}

yard_address_text yard_link_address(const yard_link *link)
{
    return yard_address_show(&link->address);
}

const char *yard_link_error(const yard_link *link)
{
    return link->error;
}

bool yard_link_redis_is_full(const yard_link *link)
{
    return link->redis_is_full;
}

static bool dial(yard_link *link, yard_address address, const char *user, const char *password)
{
    struct timeval timeout = {link->timeout_ms / 1000, link->timeout_ms % 1000 * 1000L};
    yard_link_close(link);
    link->address = address;
    link->redis_is_full = false;
    link->connection = address.port ? redisConnectWithTimeout(address.host, address.port, timeout)
                                    : redisConnectUnixWithTimeout(address.host, timeout);
    if (!link->connection) {
        snprintf(link->error, sizeof link->error, "no memory for a connection");
        return false;
    }
    /* The timeout for connecting does not cover commands. */
    if (link->connection->err || redisSetTimeout(link->connection, timeout) != REDIS_OK)
        return yard_link_fail(link, "%s", link->connection->errstr);
    fcntl(link->connection->fd, F_SETFD, FD_CLOEXEC);
    const char *why =
        link->url->tls ? yard_tls_start(link->connection, link->url, address.host) : NULL;
    if (why)
        return yard_link_fail(link, "TLS: %s", why);
    if (user[0])
        yard_command_send(link, "AUTH %s %s", user, password);
    else if (password[0])
        yard_command_send(link, "AUTH %s", password);
    return (!user[0] && !password[0]) || yard_command_receive_number(link, NULL);
}

static bool ask_sentinel(yard_link *asker, yard_address sentinel, yard_address *primary)
{
    const yard_url *url = asker->url;
    if (!dial(asker, sentinel, url->sentinel_user, url->sentinel_password))
        return false;
    yard_command_send(asker, "SENTINEL get-master-addr-by-name %s", url->primary);
    redisReply *reply = yard_command_receive(asker);
    bool known = reply && reply->elements == 2;
    if (known) {
        yard_reply_copy(reply->element[0], primary->host, sizeof primary->host);
        primary->port = (int)(yard_reply_number(reply->element[1]) & UINT16_MAX);
    }
    freeReplyObject(reply);
    return known || yard_link_fail(asker, "this sentinel does not know the primary's name");
}

static bool find_primary(yard_link *link, yard_address *primary)
{
    yard_link asker = {.url = link->url, .timeout_ms = SENTINEL_TIMEOUT_MS};
    bool found = false;
    for (size_t i = 0; !found && i < link->url->host_count; i++)
        found = ask_sentinel(&asker, link->url->hosts[i], primary);
    if (!found)
        memcpy(link->error, asker.error, sizeof link->error);
    yard_link_close(&asker);
    free(asker.draft.bytes);
    return found;
}

bool yard_link_was_failed_over(yard_link *link)
{
    yard_address primary;
    return link->url->primary[0] && find_primary(link, &primary) &&
           (primary.port != link->address.port || strcmp(primary.host, link->address.host) != 0);
}

/* Any command on one of the partition's keys makes a Cluster node say who has them. */
static bool open_at(yard_link *link, yard_address address)
{
    const yard_url *url = link->url;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        link->redirect.port = 0;
        if (!dial(link, address, url->user, url->password))
            return false;
        if (url->database != 0) {
            yard_command_send(link, "SELECT %u", (uint64_t)url->database);
            yard_command_receive_number(link, NULL);
        }
        yard_command_send(link, "XLEN %k", "edits");
        if (yard_command_receive_number(link, NULL))
            return true;
        if (link->redirect.port == 0)
            return false;
        address = link->redirect;
    }
    return false;
}

bool yard_link_open(yard_link *link)
{
    yard_link_close(link);
    yard_address address = link->redirect;
    if (link->url->primary[0])
        return find_primary(link, &address) && open_at(link, address);
    if (address.port != 0 && open_at(link, address))
        return true;
    for (size_t i = 0; i < link->url->host_count; i++)
        if (open_at(link, link->url->hosts[i]))
            return true;
    return false;
}

/* The value on the line that begins with `label`, which includes the newline before it. */
static yard_bytes info_value(const char *info, const char *label)
{
    const char *line = strstr(info, label);
    const char *value = line ? line + strlen(label) : "";
    return (yard_bytes){value, strcspn(value, "\r\n")};
}

static bool read_info(yard_link *link, const char *info, yard_server *server)
{
    yard_bytes version = info_value(info, "\nredis_version:");
    if (strtol(version.at, NULL, 10) < OLDEST_MAJOR_VERSION)
        return yard_link_fail(link, "version 7.0 or later is needed, and this is \"%.*s\"",
                              (int)version.size, version.at);
    if (!yard_bytes_are(info_value(info, "\nrole:"), "master"))
        return yard_link_fail(link, "it is a replica, not a primary");
    yard_bytes run = info_value(info, "\nrun_id:");
    yard_bytes history = info_value(info, "\nmaster_replid:");
    snprintf(server->identity, sizeof server->identity, "%.*s/%.*s", (int)run.size, run.at,
             (int)history.size, history.at);
    if (!yard_number_parse(info_value(info, "\nmaxmemory:"), &server->max_memory))
        server->max_memory = 0;
    server->may_evict = server->max_memory &&
                        !yard_bytes_are(info_value(info, "\nmaxmemory_policy:"), "noeviction");
    return true;
}

bool yard_link_inspect(yard_link *link, yard_server *server)
{
    yard_command_send(link, "INFO");
    redisReply *reply = yard_command_receive(link);
    bool ok = reply && read_info(link, reply->str ? reply->str : "", server);
    freeReplyObject(reply);
    return ok;
}

bool yard_link_time(yard_link *link, uint64_t *now_us)
{
    yard_command_send(link, "TIME");
    redisReply *reply = yard_command_receive_array(link, 2);
    if (!reply)
        return false;
    *now_us = yard_reply_number(reply->element[0]) * 1000000 + yard_reply_number(reply->element[1]);
    freeReplyObject(reply);
    return true;
}
