#include "queue/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "queue/command.h"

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

static void release(yard_link *link)
{
    if (!link)
        return;
    yard_link_close(link);
    free(link->draft.bytes);
    free(link->output.bytes);
    free(link);
}

void yard_link_destroy(yard_link *link)
{
    if (link)
        release(link->sentinel);
    release(link);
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

yard_failure yard_link_failure(const yard_link *link)
{
    return link->failure;
}

static bool log_in(yard_link *link, const char *user, const char *password)
{
    if (user[0])
        yard_command_send(link, "AUTH %s %s", user, password);
    else if (password[0])
        yard_command_send(link, "AUTH %s", password);
    return (!user[0] && !password[0]) || yard_command_receive_number(link, NULL);
}

static bool ask_sentinel(yard_link *asker, yard_address sentinel, yard_address *primary)
{
    const yard_url *url = asker->url;
    if (!yard_link_is_open(asker) && !(yard_wire_connect(asker, sentinel, false) &&
                                       log_in(asker, url->sentinel_user, url->sentinel_password)))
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

/* Starts from the sentinel that answered last, so that a silent one costs its timeout only once. */
static bool find_primary(yard_link *link, yard_address *primary)
{
    const yard_url *url = link->url;
    if (!link->sentinel)
        link->sentinel = yard_link_create(url, "", SENTINEL_TIMEOUT_MS);
    for (size_t tries = 0; link->sentinel && tries < url->host_count; tries++) {
        if (ask_sentinel(link->sentinel, url->hosts[link->sentinel_index], primary))
            return true;
        link->sentinel_index = (link->sentinel_index + 1) % url->host_count;
    }
    snprintf(link->error, sizeof link->error, "%s",
             link->sentinel ? link->sentinel->error : "no memory for a connection");
    return false;
}

bool yard_link_was_failed_over(yard_link *link)
{
    yard_address primary = {0};
    return link->url->primary[0] && find_primary(link, &primary) &&
           (primary.port != link->address.port || strcmp(primary.host, link->address.host) != 0);
}

/* Any command on one of the partition's keys makes a Cluster node say who has them. */
static bool open_at(yard_link *link, yard_address address, bool is_referral)
{
    const yard_url *url = link->url;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        link->redirect.port = 0;
        if (!yard_wire_connect(link, address, is_referral || redirects > 0) ||
            !log_in(link, url->user, url->password))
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

/* Only a link that goes on asking keeps its connection to the sentinel. */
static bool open_at_primary(yard_link *link)
{
    yard_address primary = {0};
    if (!find_primary(link, &primary))
        return false;
    yard_link_close(link->sentinel);
    return open_at(link, primary, true);
}

bool yard_link_open(yard_link *link)
{
    yard_link_close(link);
    link->failure = YARD_FAILURE_OTHER;
    if (link->url->primary[0])
        return open_at_primary(link);
    if (link->redirect.port != 0 && open_at(link, link->redirect, true))
        return true;
    for (size_t i = 0; i < link->url->host_count; i++)
        if (open_at(link, link->url->hosts[i], false))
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
    if (!yard_number_parse(info_value(info, "\nused_memory:"), &server->used_memory))
        server->used_memory = 0;
    yard_bytes policy = info_value(info, "\nmaxmemory_policy:");
    server->evicts_any_key =
        server->max_memory && strncmp(policy.at, "allkeys-", strlen("allkeys-")) == 0;
    server->needs_syncing = strstr(info, "/" YARD_EMBEDDED_CONFIG "\r\n") &&
                            yard_bytes_are(info_value(info, "\naof_enabled:"), "1");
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
