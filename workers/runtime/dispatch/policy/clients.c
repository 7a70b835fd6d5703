#include "workers/runtime/dispatch/policy/clients.h"

#include <stdlib.h>

enum {
    FIRST_LEVEL_US = 8000,
    LEVEL_RATIO = 8,
    COST_MEMORY = 8, /* jobs over which the mean cost is taken, roughly */
    FIRST_COST_US = 4000,
    LOOKAHEAD_US = 4000,         /* of work waiting for each slot */
    CLIENT_LOOKAHEAD_US = 10000, /* of work waiting for a client's share */
    MAX_WAITING = 256,           /* jobs, however cheap */
    /* Of long jobs under way. Past the first figure, more are taken slowly, so that idle workers
     * get them; but taken they must be, to reach the short jobs behind them. */
    SOFT_MAX_STARTED_PER_SLOT = 4,
    MAX_STARTED_PER_SLOT = 64,
    TRICKLE_US = 10000,
    CROWD_PER_SLOT = 16,
};

static yard_workload load_of_stranger(const yard_clients *clients)
{
    uint64_t usual_us = clients->load.mean_cost_us;
    return (yard_workload){.mean_cost_us = usual_us < FIRST_COST_US ? usual_us : FIRST_COST_US};
}

static void init_client(yard_pool_client *client, yard_clients *clients, yard_hash key)
{
    *client = (yard_pool_client){
        .entry.key = key, .clients = clients, .holders = 1, .load = load_of_stranger(clients)};
    yard_share_init(&client->share, &clients->share, YARD_FULL_WEIGHT);
    for (int level = 0; level < YARD_LEVELS; level++)
        yard_share_init(&client->levels[level], &client->share, YARD_FULL_WEIGHT);
}

void yard_clients_init(yard_clients *clients, yard_share *root, unsigned weight)
{
    *clients = (yard_clients){.load.mean_cost_us = FIRST_COST_US};
    yard_share_init(&clients->share, root, weight);
    TAILQ_INIT(&clients->idle);
    init_client(&clients->others, clients, (yard_hash){0});
}

void yard_clients_destroy(yard_clients *clients)
{
    yard_index_clear(&clients->index, free);
}

yard_pool_client *yard_pool_client_hold(yard_pool_client *client)
{
    if (client->holders++ == 0) {
        TAILQ_REMOVE(&client->clients->idle, client, in_idle);
        client->clients->idle_count--;
    }
    return client;
}

yard_pool_client *yard_clients_hold(yard_clients *clients, yard_hash key)
{
    yard_pool_client *client = yard_index_find(&clients->index, key);
    if (client)
        return yard_pool_client_hold(client);
    client = malloc(sizeof *client);
    if (!client)
        return yard_pool_client_hold(&clients->others);
    init_client(client, clients, key);
    yard_index_add(&clients->index, &client->entry);
    return client;
}

void yard_pool_client_release(yard_pool_client *client)
{
    yard_clients *clients = client->clients;
    if (--client->holders > 0)
        return;
    TAILQ_INSERT_TAIL(&clients->idle, client, in_idle);
    if (++clients->idle_count <= YARD_MAX_IDLE_CLIENTS)
        return;
    yard_pool_client *oldest = yard_pool_client_hold(TAILQ_FIRST(&clients->idle));
    yard_index_remove(&clients->index, &oldest->entry);
    free(oldest);
}

yard_share *yard_pool_client_level(yard_pool_client *client, uint64_t used_us)
{
    int level = 0;
    for (uint64_t limit_us = FIRST_LEVEL_US; used_us >= limit_us && level < YARD_LEVELS - 1;
         limit_us *= LEVEL_RATIO)
        level++;
    return &client->levels[level];
}

static void count(yard_workload *load, yard_job_phase from, yard_job_phase to, uint64_t now_us)
{
    if (from != YARD_JOB_ABSENT)
        load->jobs[from]--;
    if (to != YARD_JOB_ABSENT)
        load->jobs[to]++;
    if (from == YARD_JOB_WAITING && to == YARD_JOB_STARTED)
        load->last_start_us = now_us;
}

void yard_pool_client_count(yard_pool_client *client, yard_job_phase from, yard_job_phase to,
                            uint64_t now_us)
{
    yard_clients *clients = client->clients;
    clients->waiting_clients -= client->load.jobs[YARD_JOB_WAITING] > 0;
    count(&client->load, from, to, now_us);
    count(&clients->load, from, to, now_us);
    clients->waiting_clients += client->load.jobs[YARD_JOB_WAITING] > 0;
}

static void note_cost(yard_workload *load, uint64_t cost_us)
{
    load->costs_seen += load->costs_seen < COST_MEMORY;
    load->mean_cost_us = (load->mean_cost_us * (load->costs_seen - 1) + cost_us) / load->costs_seen;
}

void yard_pool_client_note_cost(yard_pool_client *client, uint64_t cost_us)
{
    note_cost(&client->load, cost_us);
    note_cost(&client->clients->load, cost_us);
}

/* How many jobs should be waiting, to keep one of `sharers` equal shares busy for a while. */
static size_t wanted(const yard_workload *load, unsigned slots, size_t sharers, uint64_t while_us,
                     uint64_t now_us)
{
    size_t started = load->jobs[YARD_JOB_STARTED];
    if (started >= (size_t)slots * SOFT_MAX_STARTED_PER_SLOT) {
        if (started >= (size_t)slots * MAX_STARTED_PER_SLOT || load->jobs[YARD_JOB_WAITING] > 0 ||
            now_us < load->last_start_us + TRICKLE_US)
            return 0;
        while_us = 0;
    }
    size_t jobs = (slots * (1 + while_us / (load->mean_cost_us + 1)) + sharers - 1) / sharers;
    return jobs < MAX_WAITING ? jobs : MAX_WAITING;
}

size_t yard_clients_room(const yard_clients *clients, unsigned slots, uint64_t now_us)
{
    size_t jobs = wanted(&clients->load, slots, 1, LOOKAHEAD_US, now_us);
    size_t waiting = clients->load.jobs[YARD_JOB_WAITING];
    /* Topping up only when half is gone keeps the batches large. */
    return 2 * waiting <= jobs ? jobs - waiting : 0;
}

yard_client_room yard_clients_room_for(const yard_clients *clients, yard_hash key, unsigned slots,
                                       uint64_t now_us)
{
    const yard_workload stranger = load_of_stranger(clients);
    const yard_pool_client *client = yard_index_find(&clients->index, key);
    const yard_workload *load = client ? &client->load : &stranger;
    size_t sharers =
        clients->share.active_weight / YARD_FULL_WEIGHT + (!client || client->share.joined == 0);
    size_t jobs = wanted(load, slots, sharers, CLIENT_LOOKAHEAD_US, now_us);
    if (load->costs_seen == 0 && jobs > slots) /* its jobs may be far slower than the guess */
        jobs = slots;
    size_t waiting = load->jobs[YARD_JOB_WAITING];
    size_t crowd = (size_t)slots * CROWD_PER_SLOT;
    bool is_stuck = load->jobs[YARD_JOB_STARVED] > 0 || load->jobs[YARD_JOB_PARKED] >= MAX_WAITING;
    return (yard_client_room){is_stuck || waiting > jobs ? 0 : jobs - waiting, load->mean_cost_us,
                              crowd > clients->waiting_clients ? crowd - clients->waiting_clients
                                                               : 0};
}
