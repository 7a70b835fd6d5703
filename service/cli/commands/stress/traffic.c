#include "service/cli/commands/stress/traffic.h"

#include <poll.h>
#include <stdlib.h>

#include "maps/base/clock.h"
#include "maps/base/random.h"

enum {
    FIELD_SIDE = 128, /* whole worlds would soon use up the partition's budget for fields */
    BUILDINGS = 16,   /* edits move this many about, so that a world never fills up */
    BUILDING_SIDE = 3,
};

/* Only the first cause is told. */
static void fail(yard_traffic *traffic, const char *cause)
{
    if (!traffic->has_failed)
        yard_complain("%s", cause);
    traffic->has_failed = true;
}

static yard_stress_kind draw_kind(const yard_stress_plan *plan, uint64_t *random)
{
    yard_stress_kind kind = 0;
    for (uint32_t left = yard_random_below(random, plan->total_weight);
         left >= plan->weights[kind];)
        left -= plan->weights[kind++];
    return kind;
}

static yard_absolute_cell draw_free_cell(const yard_traffic *traffic, uint64_t *random)
{
    return traffic->worlds.free_cells[yard_random_below(random, YARD_STRESS_FREE_CELLS)];
}

static void add_building(const yard_traffic *traffic, uint64_t *random, yard_text *body)
{
    yard_absolute_cell at = yard_stress_any_cell(&traffic->worlds, random);
    char name[32];
    snprintf(name, sizeof name, "stress-%u", yard_random_below(random, BUILDINGS));
    yard_begin_array(body, "changes");
    yard_begin_object(body, NULL);
    yard_add_string(body, "do", "area");
    yard_add_flag(body, "block", true);
    yard_add_string(body, "name", name);
    yard_add_rect(body, "rect", (yard_rect){at.x, at.y, BUILDING_SIDE, BUILDING_SIDE});
    yard_end_object(body);
    yard_end_array(body);
}

static void add_queries(const yard_traffic *traffic, bool is_field, uint64_t *random,
                        yard_text *body)
{
    yard_absolute_cell goal = {0};
    yard_add_string(body, "profile", traffic->plan.profile);
    yard_begin_array(body, "queries");
    for (size_t i = 0; i < (is_field ? 1 : traffic->plan.batch); i++) {
        yard_begin_object(body, NULL);
        if (!is_field)
            yard_add_cell(body, "from", draw_free_cell(traffic, random));
        goal = draw_free_cell(traffic, random);
        yard_add_cell(body, "to", goal);
        yard_end_object(body);
    }
    yard_end_array(body);
    yard_rect around = {goal.x - FIELD_SIDE / 2, goal.y - FIELD_SIDE / 2, FIELD_SIDE, FIELD_SIDE};
    if (is_field)
        yard_add_rect(body, "region", yard_rect_overlap(around, traffic->worlds.bounds));
}

/* Shard s has the instances s, s + shards, and so on. If there are too few, shards share them. */
static yard_name draw_instance(const yard_traffic *traffic, size_t shard, uint64_t *random)
{
    const yard_stress_plan *plan = &traffic->plan;
    size_t instance = shard % plan->instances;
    size_t choices = (plan->instances - instance + plan->shards - 1) / plan->shards;
    if (choices > 1)
        instance += plan->shards * yard_random_below(random, (uint32_t)choices);
    return yard_stress_instance(&traffic->worlds, instance);
}

/* Written as text: building JSON values would cost about as much as answering them. */
static void put_body(const yard_traffic *traffic, const yard_stress_slot *slot, const char *world,
                     uint64_t *random, yard_text *body)
{
    bool is_edit = slot->kind == YARD_STRESS_EDIT;
    yard_begin_object(body, NULL);
    yard_add_string(body, "op", is_edit ? "world.edit" : yard_stress_kind_names[slot->kind]);
    yard_add_string(body, "world", world);
    if (is_edit)
        add_building(traffic, random, body);
    else
        add_queries(traffic, slot->kind == YARD_STRESS_FIELD, random, body);
    yard_end_object(body);
}

static void send_request(yard_traffic *traffic, uint64_t due_us, uint64_t now_us)
{
    static const yard_stream streams[] = {[YARD_STRESS_PATH] = YARD_STREAM_JOBS,
                                          [YARD_STRESS_REACH] = YARD_STREAM_JOBS,
                                          [YARD_STRESS_FIELD] = YARD_STREAM_BULK,
                                          [YARD_STRESS_EDIT] = YARD_STREAM_EDITS};
    yard_stress_slot *slot = TAILQ_FIRST(&traffic->idle);
    TAILQ_REMOVE(&traffic->idle, slot, in_list);
    TAILQ_INSERT_TAIL(&traffic->busy, slot, in_list);
    uint64_t random = traffic->sent++; /* so that two runs ask the same things */
    slot->kind = draw_kind(&traffic->plan, &random);
    slot->is_fetching = false;
    slot->due_us = due_us;
    slot->give_up_us = now_us + 1000 * (uint64_t)traffic->sessions->timeout_ms;
    yard_text_clear(&traffic->body);
    yard_name world = draw_instance(traffic, slot->shard, &random);
    put_body(traffic, slot, world.text, &random, &traffic->body);
    slot->id =
        traffic->body.out_of_memory
            ? 0
            : yard_client_send_to(slot->client, pathyard_partition_of(slot->client, world.text),
                                  streams[slot->kind], yard_text_bytes(&traffic->body).at,
                                  (yard_bytes){0}, slot);
    if (!slot->id)
        fail(traffic, "out of memory");
}

/* Returns when to call it again, unless a slot comes free before then. */
static uint64_t send_what_is_due(yard_traffic *traffic)
{
    const yard_stress_plan *plan = &traffic->plan;
    uint64_t end_us = traffic->began_us + plan->duration_us;
    while (!traffic->has_sent_all && !traffic->has_failed) {
        uint64_t now_us = yard_clock_us();
        uint64_t due_us = plan->rate > 0 ? traffic->began_us +
                                               (uint64_t)((double)traffic->sent * 1e6 / plan->rate)
                                         : now_us;
        uint64_t next_us = due_us < end_us && !TAILQ_EMPTY(&traffic->idle) ? due_us : end_us;
        if (next_us > now_us)
            return next_us;
        if (next_us < end_us)
            send_request(traffic, due_us, now_us);
        traffic->has_sent_all = next_us == end_us || traffic->sent == plan->max_requests;
    }
    return UINT64_MAX;
}

/* `error` is a code, or NULL for success. */
static void finish(yard_traffic *traffic, yard_stress_slot *slot, const char *error)
{
    if (error)
        yard_tally_add_error(&traffic->tally, slot->kind, error);
    else
        yard_tally_add_success(&traffic->tally, slot->kind, yard_clock_us() - slot->due_us);
    TAILQ_REMOVE(&traffic->busy, slot, in_list);
    TAILQ_INSERT_TAIL(&traffic->idle, slot, in_list);
}

/* A game cannot use a field until it has the bytes, so fetching them is part of the latency. */
static bool begin_fetch(yard_traffic *traffic, yard_stress_slot *slot, const char *text)
{
    json_auto_t *reply = json_loads(text, 0, NULL);
    const char *key;
    slot->is_fetching = json_unpack(reply, "{s:[{s:s}]}", "results", "key", &key) == 0;
    if (slot->is_fetching && !(slot->id = yard_client_fetch(slot->client, key, slot)))
        fail(traffic, "out of memory");
    return slot->is_fetching;
}

static void take_results(yard_traffic *traffic, pathyard_client *client)
{
    for (pathyard_result *result; (result = pathyard_poll(client)); pathyard_result_free(result)) {
        yard_stress_slot *slot = pathyard_result_user(result);
        const char *error = pathyard_result_error(result);
        if (yard_result_is_disconnected(result))
            fail(traffic, pathyard_result_message(result));
        if (error || slot->kind != YARD_STRESS_FIELD || slot->is_fetching ||
            !begin_fetch(traffic, slot, pathyard_result_json(result)))
            finish(traffic, slot, error);
    }
}

static void receive(yard_traffic *traffic, uint64_t until_us)
{
    struct pollfd clients[YARD_STRESS_MAX_CLIENTS];
    for (size_t i = 0; i < traffic->session_count; i++)
        clients[i] = (struct pollfd){pathyard_descriptor(traffic->sessions[i].client), POLLIN, 0};
    uint64_t now_us = yard_clock_us();
    long wait_us = until_us > now_us ? (long)(until_us - now_us) : 0;
    ppoll(clients, traffic->session_count,
          &(struct timespec){wait_us / 1000000, wait_us % 1000000 * 1000}, NULL);
    for (size_t i = 0; i < traffic->session_count; i++)
        if (clients[i].revents)
            take_results(traffic, traffic->sessions[i].client);
    for (yard_stress_slot *oldest;
         (oldest = TAILQ_FIRST(&traffic->busy)) && oldest->give_up_us <= now_us;) {
        pathyard_cancel(oldest->client, oldest->id);
        finish(traffic, oldest, "timeout");
    }
}

bool yard_traffic_run(yard_traffic *traffic, uint64_t length_us)
{
    for (uint64_t until_us = yard_clock_us() + length_us; yard_clock_us() < until_us;) {
        uint64_t next_us = send_what_is_due(traffic);
        if (traffic->has_failed || (traffic->has_sent_all && TAILQ_EMPTY(&traffic->busy)))
            return false;
        receive(traffic, next_us < until_us ? next_us : until_us);
    }
    return true;
}

bool yard_traffic_start(yard_traffic *traffic, const yard_call *call)
{
    size_t shards = traffic->plan.shards;
    size_t count = shards * traffic->plan.in_flight;
    while (traffic->session_count < shards &&
           traffic->session_count * YARD_SLOTS_PER_CLIENT * call->settings.partitions.count <
               count) {
        yard_session *session = &traffic->sessions[traffic->session_count++];
        if (!yard_session_connect_all(session, call) ||
            !yard_stress_reach_partitions(&traffic->worlds, session))
            return false;
    }
    traffic->slots = calloc(count + 1, sizeof *traffic->slots);
    if (!traffic->slots)
        return !yard_complain("out of memory");
    TAILQ_INIT(&traffic->idle);
    TAILQ_INIT(&traffic->busy);
    for (size_t i = 0; i < count; i++) {
        yard_stress_slot *slot = &traffic->slots[i];
        slot->shard = i % shards;
        slot->client = traffic->sessions[i % shards % traffic->session_count].client;
        TAILQ_INSERT_TAIL(&traffic->idle, slot, in_list);
    }
    traffic->began_us = yard_clock_us();
    return true;
}

void yard_traffic_stop(yard_traffic *traffic)
{
    for (size_t i = 0; i < traffic->session_count; i++)
        yard_session_close(&traffic->sessions[i]);
    free(traffic->slots);
    yard_text_free(&traffic->body);
}
