#include "queue/url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "maps/base/bytes.h"

enum { REDIS_PORT = 6379, SENTINEL_PORT = 26379, MAX_PORT = 65535, MAX_DATABASE = 1 << 20 };

/* Each step returns NULL, or what is wrong. */
static const char *const unreadable = "a part of the URL is too long or has a bad % escape";

/* Takes the text before the first `separator`, or all of it, and leaves what follows the separator.
 */
static yard_bytes take_until(yard_bytes *rest, char separator)
{
    const char *found = memchr(rest->at, separator, rest->size);
    yard_bytes taken = {rest->at, found ? (size_t)(found - rest->at) : rest->size};
    size_t used = taken.size + (found != NULL);
    *rest = (yard_bytes){rest->at + used, rest->size - used};
    return taken;
}

static bool decode(yard_bytes text, char *out, size_t size)
{
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++) {
        char letter = text.at[i];
        if (letter == '%') {
            if (i + 2 >= text.size || !isxdigit((unsigned char)text.at[i + 1]) ||
                !isxdigit((unsigned char)text.at[i + 2]))
                return false;
            letter = (char)strtol((char[]){text.at[i + 1], text.at[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        if (letter == '\0' || length + 1 == size)
            return false;
        out[length++] = letter;
    }
    out[length] = '\0';
    return true;
}

static const char *read_credentials(yard_bytes *rest, size_t limit, yard_url *url)
{
    const char *at_sign = memrchr(rest->at, '@', limit);
    if (!at_sign)
        return NULL;
    yard_bytes password = {rest->at, (size_t)(at_sign - rest->at)};
    *rest = (yard_bytes){at_sign + 1, rest->size - password.size - 1};
    if (!memchr(password.at, ':', password.size))
        return "credentials are written user:password@ or :password@";
    yard_bytes user = take_until(&password, ':');
    return decode(user, url->user, sizeof url->user) &&
                   decode(password, url->password, sizeof url->password)
               ? NULL
               : unreadable;
}

static const char *read_host(yard_bytes text, int default_port, yard_address *address)
{
    bool bracketed = text.size > 0 && text.at[0] == '[';
    if (bracketed)
        take_until(&text, '[');
    yard_bytes host = take_until(&text, bracketed ? ']' : ':');
    if (bracketed && take_until(&text, ':').size > 0)
        return "an IPv6 address is written [address]:port";
    if (host.size == 0)
        return "the URL has no host";
    uint64_t port = (uint64_t)default_port;
    if (text.size > 0 && (!yard_number_parse(text, &port) || port < 1 || port > MAX_PORT))
        return "the port must be a number from 1 to 65535";
    address->port = (int)port;
    return decode(host, address->host, sizeof address->host) ? NULL : unreadable;
}

static const char *read_options(yard_bytes text, yard_url *url)
{
    const struct {
        const char *name;
        char *value;
        size_t size;
    } options[] = {{"ca", url->ca_file, sizeof url->ca_file},
                   {"cert", url->cert_file, sizeof url->cert_file},
                   {"key", url->key_file, sizeof url->key_file},
                   {"sentinel_user", url->sentinel_user, sizeof url->sentinel_user},
                   {"sentinel_password", url->sentinel_password, sizeof url->sentinel_password},
                   {0}};
    while (text.size > 0) {
        yard_bytes value = take_until(&text, '&');
        yard_bytes name = take_until(&value, '=');
        size_t i = 0;
        while (options[i].name && !yard_bytes_are(name, options[i].name))
            i++;
        if (!options[i].name)
            return "the URL's options are ca, cert, key, sentinel_user and sentinel_password";
        if (!decode(value, options[i].value, options[i].size))
            return unreadable;
    }
    if (!url->tls && (url->ca_file[0] || url->cert_file[0] || url->key_file[0]))
        return "ca, cert and key need a rediss:// URL";
    return NULL;
}

static const char *read_network(yard_bytes rest, bool sentinel, yard_url *url)
{
    const char *why = read_credentials(&rest, strcspn(rest.at, "?"), url);
    yard_bytes path = take_until(&rest, '?');
    yard_bytes hosts = take_until(&path, '/');
    while (!why && (hosts.size > 0 || url->host_count == 0)) {
        if (url->host_count == YARD_MAX_HOSTS)
            return "the URL has more than 16 hosts";
        why = read_host(take_until(&hosts, ','), sentinel ? SENTINEL_PORT : REDIS_PORT,
                        &url->hosts[url->host_count++]);
    }
    if (why)
        return why;
    if (sentinel &&
        (!decode(take_until(&path, '/'), url->primary, sizeof url->primary) || !url->primary[0]))
        return "a Sentinel URL needs the primary's name: redis+sentinel://host:port/name";
    uint64_t database = 0;
    if (path.size > 0 && (!yard_number_parse(path, &database) || database > MAX_DATABASE))
        return "the database must be a number";
    url->database = (int)database;
    return read_options(rest, url);
}

static const char *read_socket(yard_bytes rest, yard_url *url)
{
    const char *why = read_credentials(&rest, strcspn(rest.at, "/"), url);
    if (why)
        return why;
    url->host_count = 1;
    if (rest.size < 2 || rest.at[0] != '/')
        return "a socket's path must be absolute: unix:///path";
    return decode(rest, url->hosts[0].host, sizeof((struct sockaddr_un){0}).sun_path)
               ? NULL
               : "a socket's path can have at most 107 bytes, with % written as %25";
}

bool yard_url_parse(const char *text, yard_url *url, const char **why)
{
    *url = (yard_url){0};
    const char *separator = strstr(text, "://");
    yard_bytes scheme = {text, separator ? (size_t)(separator - text) : 0};
    yard_bytes rest = yard_bytes_of(separator ? separator + strlen("://") : "");
    yard_bytes server = take_until(&scheme, '+');
    bool sentinel = yard_bytes_are(scheme, "sentinel");
    url->tls = yard_bytes_are(server, "rediss") || yard_bytes_are(server, "valkeys");
    bool is_tcp = url->tls || yard_bytes_are(server, "redis") || yard_bytes_are(server, "valkey");
    if (yard_bytes_are(server, "unix") && scheme.size == 0)
        *why = read_socket(rest, url);
    else if (is_tcp && (sentinel || scheme.size == 0))
        *why = read_network(rest, sentinel, url);
    else
        *why = "the URL must begin with redis://, rediss://, redis+sentinel:// or unix://, or the "
               "same with valkey for redis";
    return *why == NULL;
}

yard_address_text yard_address_show(const yard_address *address)
{
    yard_address_text shown;
    if (address->port == 0)
        snprintf(shown.text, sizeof shown.text, "%s", address->host);
    else
        snprintf(shown.text, sizeof shown.text, "%s:%d", address->host, address->port);
    return shown;
}
