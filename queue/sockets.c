#include "queue/sockets.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/clock.h"
#include "queue/wire.h"

/* Of one server's free sockets, a few are kept for long, and more only while they are in use. */
enum { FEW = 3, FEW_KEPT_MS = 60000, MANY = 32, MANY_KEPT_MS = 1000 };

/* A socket that has been free for longer is checked, as Redis may close idle ones. */
enum { TRUSTED_MS = 100 };

typedef struct {
    redisContext *redis;
    yard_tls *tls;
    yard_connection *sentinel; /* it goes along, or each partition would keep one */
    uint64_t freed_ms;
} free_socket;

typedef struct {
    char identity[YARD_IDENTITY_SIZE];
    free_socket sockets[MANY]; /* the longest free first */
    size_t count;
} server;

struct yard_sockets {
    pthread_mutex_t lock;
    YARD_ARRAY(server) servers;
    uint64_t next_sweep_ms;
};

yard_sockets *yard_sockets_create(void)
{
    yard_sockets *sockets = calloc(1, sizeof *sockets);
    if (sockets)
        pthread_mutex_init(&sockets->lock, NULL);
    return sockets;
}

static void close_oldest(server *at)
{
    yard_tls_destroy(at->sockets[0].tls);
    redisFree(at->sockets[0].redis);
    yard_connection_destroy(at->sockets[0].sentinel);
    memmove(at->sockets, at->sockets + 1, --at->count * sizeof *at->sockets);
}

void yard_sockets_destroy(yard_sockets *sockets)
{
    if (!sockets)
        return;
    for (size_t i = 0; i < sockets->servers.count; i++)
        while (sockets->servers.items[i].count > 0)
            close_oldest(&sockets->servers.items[i]);
    free(sockets->servers.items);
    pthread_mutex_destroy(&sockets->lock);
    free(sockets);
}

static void sweep(yard_sockets *sockets, uint64_t now_ms)
{
    for (size_t i = sockets->servers.count; i-- > 0;) {
        server *at = &sockets->servers.items[i];
        while (at->count > 0 &&
               at->sockets[0].freed_ms + (at->count > FEW ? MANY_KEPT_MS : FEW_KEPT_MS) < now_ms)
            close_oldest(at);
        if (at->count == 0)
            *at = sockets->servers.items[--sockets->servers.count];
    }
    sockets->next_sweep_ms = now_ms + TRUSTED_MS;
}

static server *find(yard_sockets *sockets, const yard_connection *connection)
{
    for (size_t i = 0; i < sockets->servers.count; i++)
        if (strcmp(sockets->servers.items[i].identity, connection->identity) == 0)
            return &sockets->servers.items[i];
    return NULL;
}

static server *find_or_add(yard_sockets *sockets, const yard_connection *connection)
{
    server *at = find(sockets, connection);
    if (at || !YARD_PUSH(sockets->servers, (server){0}))
        return at;
    at = &sockets->servers.items[sockets->servers.count - 1];
    memcpy(at->identity, connection->identity, sizeof at->identity);
    return at;
}

void yard_sockets_give_back(yard_sockets *sockets, yard_connection *connection)
{
    if (!yard_connection_is_open(connection))
        return;
    uint64_t now_ms = yard_clock_ms();
    pthread_mutex_lock(&sockets->lock);
    if (now_ms >= sockets->next_sweep_ms)
        sweep(sockets, now_ms);
    server *at = find_or_add(sockets, connection);
    if (at && at->count == MANY)
        close_oldest(at);
    if (at) {
        at->sockets[at->count++] =
            (free_socket){connection->redis, connection->tls, connection->sentinel, now_ms};
        connection->redis = NULL;
        connection->tls = NULL;
        connection->sentinel = NULL;
    }
    pthread_mutex_unlock(&sockets->lock);
    yard_connection_close(connection);
    connection->may_borrow = true;
}

static bool take(yard_sockets *sockets, const yard_connection *connection, free_socket *taken)
{
    pthread_mutex_lock(&sockets->lock);
    server *at = find(sockets, connection);
    bool has_one = at && at->count > 0;
    if (has_one)
        *taken = at->sockets[--at->count];
    pthread_mutex_unlock(&sockets->lock);
    return has_one;
}

/* It starts at the same server, since the URL's may be the one that is down. */
static void open_anew(yard_connection *connection)
{
    char identity[YARD_IDENTITY_SIZE];
    memcpy(identity, connection->identity, sizeof identity);
    connection->redirect = connection->address;
    yard_server found;
    if (yard_connection_open(connection) && yard_connection_inspect(connection, &found) &&
        strcmp(found.identity, identity) != 0)
        yard_connection_close(connection);
}

void yard_sockets_borrow(yard_sockets *sockets, yard_connection *connection)
{
    if (!connection->may_borrow)
        return;
    connection->may_borrow = false;
    for (free_socket taken; !connection->redis && take(sockets, connection, &taken);) {
        yard_connection_destroy(connection->sentinel);
        connection->redis = taken.redis;
        connection->tls = taken.tls;
        connection->sentinel = taken.sentinel;
        if (taken.freed_ms + TRUSTED_MS < yard_clock_ms() && yard_connection_has_input(connection))
            yard_connection_close(connection);
    }
    if (!connection->redis)
        open_anew(connection);
}
