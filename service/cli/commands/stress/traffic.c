#include "service/cli/commands/stress/traffic.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "maps/base/random.h"
#include "workers/protocol/text.h"

enum {
    LOOK_UP_MS = 100, /* how often a waiting lane sees whether it should stop */
    FIELD_SIDE = 128, /* whole worlds would soon use up the partition's budget for fields */
    BUILDINGS = 16,   /* edits move this many about, so that a world never fills up */
    BUILDING_SIDE = 3,
};

typedef struct {
    yard_stress_kind kind;
    char id[YARD_ID_TEXT_SIZE];
    uint64_t due_us;
} pending;

void yard_traffic_fail(yard_traffic *traffic, const char *cause)
{
    if (!atomic_exchange(&traffic->has_failed, true))
        yard_complain("%s", cause);
    traffic->should_stop = true;
}

static yard_stress_kind draw_kind(const yard_stress_plan *plan, uint64_t *random)
{
    yard_stress_kind kind = 0;
    for (uint32_t left = yard_random_below(random, plan->total_weight);
         left >= plan->weights[kind];)
        left -= plan->weights[kind++];
    return kind;
}

static yard_cell draw_spot(const yard_traffic *traffic, uint64_t *random)
{
    return traffic->arena.spots[yard_random_below(random, YARD_ARENA_SPOTS)];
}

static void put_building(const yard_traffic *traffic, uint64_t *random, yard_text *body)
{
    yard_cell at = yard_arena_any_cell(&traffic->arena, random);
    yard_put(body, ",\"changes\":[{\"do\":\"area\",\"block\":true,\"name\":\"stress-");
    yard_put_integer(body, yard_random_below(random, BUILDINGS));
    yard_put(body, "\",\"rect\":");
    yard_put_rect(body, (yard_rect){at.x, at.y, BUILDING_SIDE, BUILDING_SIDE});
    yard_put(body, "}]}");
}

static void put_field_query(const yard_traffic *traffic, uint64_t *random, yard_text *body)
{
    yard_cell goal = draw_spot(traffic, random);
    yard_rect around = {goal.x - FIELD_SIDE / 2, goal.y - FIELD_SIDE / 2, FIELD_SIDE, FIELD_SIDE};
    yard_put(body, ",\"region\":");
    yard_put_rect(body, yard_rect_overlap(around, traffic->arena.bounds));
    yard_put(body, ",\"queries\":[{\"to\":");
    yard_put_cell(body, goal);
    yard_put(body, "}]}");
}

static void put_pairs(const yard_traffic *traffic, uint64_t *random, yard_text *body)
{
    for (size_t i = 0; i < traffic->plan.batch; i++) {
        yard_put(body, i ? "},{\"from\":" : ",\"queries\":[{\"from\":");
        yard_put_cell(body, draw_spot(traffic, random));
        yard_put(body, ",\"to\":");
        yard_put_cell(body, draw_spot(traffic, random));
    }
    yard_put(body, "}]}");
}

/* Written as text: building JSON values would cost about as much as answering them. */
static void put_body(const yard_lane *lane, yard_stress_kind kind, uint64_t *random,
                     yard_text *body)
{
    yard_put(body, "{\"op\":\"");
    yard_put(body, kind == YARD_STRESS_EDIT ? "world.edit" : yard_stress_kind_names[kind]);
    yard_put(body, "\",\"world\":");
    yard_put_string(body, yard_bytes_of(lane->world.text));
    if (kind == YARD_STRESS_EDIT) {
        put_building(lane->traffic, random, body);
        return;
    }
    yard_put(body, ",\"profile\":");
    yard_put_string(body, yard_bytes_of(lane->traffic->plan.profile));
    (kind == YARD_STRESS_FIELD ? put_field_query : put_pairs)(lane->traffic, random, body);
}

/* False if the run ends first. */
static bool await_turn(const yard_traffic *traffic, uint64_t number, uint64_t *due_us)
{
    const yard_stress_plan *plan = &traffic->plan;
    uint64_t end_us = traffic->began_us + plan->duration_us;
    uint64_t now_us = yard_clock_us();
    if (number >= plan->max_requests || now_us >= end_us)
        return false;
    *due_us =
        plan->rate > 0 ? traffic->began_us + (uint64_t)((double)number * 1e6 / plan->rate) : now_us;
    uint64_t wake_us = *due_us < end_us ? *due_us : end_us;
    for (; now_us < wake_us && !traffic->should_stop; now_us = yard_clock_us())
        usleep((useconds_t)fmin((double)(wake_us - now_us), LOOK_UP_MS * 1e3));
    return *due_us < end_us && !traffic->should_stop;
}

static void lose_connection(yard_lane *lane, const pending *asked)
{
    yard_tally_add_error(&lane->traffic->tally, asked->kind, "connection");
    yard_traffic_fail(lane->traffic, yard_requester_error(lane->session.requester));
}

/* A game cannot use a field until it has the bytes, so fetching them is part of the latency. */
static bool fetch_field(yard_lane *lane, json_t *reply)
{
    const char *key;
    if (json_unpack(reply, "{s:[{s:s}]}", "results", "key", &key) != 0)
        return true;
    size_t size;
    char *bytes = yard_requester_get(lane->session.requester, key, &size);
    bool ok = bytes != NULL;
    free(bytes);
    return ok;
}

static void count_success(yard_lane *lane, const pending *asked)
{
    yard_tally_add_success(&lane->traffic->tally, asked->kind, yard_clock_us() - asked->due_us);
}

/* False for the late reply to a request that had timed out. */
static bool count_reply(yard_lane *lane, const pending *asked, const char *text)
{
    char success[sizeof asked->id + 32];
    int length = snprintf(success, sizeof success, "{\"id\":\"%s\",\"status\":\"ok\"", asked->id);
    if (asked->kind != YARD_STRESS_FIELD && strncmp(text, success, (size_t)length) == 0) {
        count_success(lane, asked); /* with no time spent on parsing the paths */
        return true;
    }
    json_t *reply = json_loads(text, 0, NULL);
    const char *id = json_string_value(json_object_get(reply, "id"));
    const char *code;
    const char *message;
    bool is_awaited = id && strcmp(id, asked->id) == 0;
    if (is_awaited && yard_reply_is_error(reply, &code, &message))
        yard_tally_add_error(&lane->traffic->tally, asked->kind, code);
    else if (is_awaited)
        (fetch_field(lane, reply) ? count_success : lose_connection)(lane, asked);
    json_decref(reply);
    return is_awaited;
}

static void await_reply(yard_lane *lane, const pending *asked)
{
    yard_requester *requester = lane->session.requester;
    uint64_t give_up_ms = yard_clock_ms() + lane->session.timeout_ms;
    for (bool is_over = false; !is_over && !lane->traffic->should_stop;) {
        char *text = yard_requester_wait(requester, LOOK_UP_MS);
        if (text) {
            is_over = count_reply(lane, asked, text);
        } else if (!yard_requester_flush(requester)) {
            lose_connection(lane, asked);
        } else if (yard_clock_ms() >= give_up_ms) {
            yard_tally_add_error(&lane->traffic->tally, asked->kind, "timeout");
            is_over = true;
        }
        free(text);
    }
}

static void run_request(yard_lane *lane, uint64_t number, uint64_t due_us, yard_text *body)
{
    static const yard_stream streams[] = {[YARD_STRESS_PATH] = YARD_STREAM_JOBS,
                                          [YARD_STRESS_REACH] = YARD_STREAM_JOBS,
                                          [YARD_STRESS_FIELD] = YARD_STREAM_BULK,
                                          [YARD_STRESS_EDIT] = YARD_STREAM_EDITS};
    uint64_t random = number; /* so that two runs ask the same things */
    pending asked = {.kind = draw_kind(&lane->traffic->plan, &random), .due_us = due_us};
    snprintf(asked.id, sizeof asked.id, "%" PRIu64, number);
    yard_text_clear(body);
    put_body(lane, asked.kind, &random, body);
    if (body->out_of_memory) {
        yard_traffic_fail(lane->traffic, "out of memory");
        return;
    }
    lane->traffic->sent++;
    yard_request request = {streams[asked.kind], asked.id, yard_text_bytes(body).at, NULL, 0};
    (yard_requester_send(lane->session.requester, &request) ? await_reply
                                                            : lose_connection)(lane, &asked);
}

void *yard_lane_run(void *lane)
{
    yard_traffic *traffic = ((yard_lane *)lane)->traffic;
    yard_text body = {0};
    uint64_t due_us;
    for (uint64_t number; number = traffic->next_number++, await_turn(traffic, number, &due_us);)
        run_request(lane, number, due_us, &body);
    yard_text_free(&body);
    traffic->running_lanes--;
    return NULL;
}
