#include "service/cli/commands/stress/worlds.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/random.h"

enum {
    SPARE_TTL_MS = 600000, /* for setting up, and for the last replies */
    TTL_MS_PER_INSTANCE = 10,
    WINDOW = 256, /* instances that are set up at once */
    CLEANING_TIMEOUT_MS = 5000,
    CELLS_PER_RECT = 400,
    LONGEST_RECT = 16,
    MARSH = 3,
};

static yard_name world_name(const yard_stress_worlds *worlds, size_t number)
{
    yard_name name;
    snprintf(name.text, sizeof name.text, "%s/%zu", worlds->run.text, number);
    return name;
}

yard_name yard_stress_instance(const yard_stress_worlds *worlds, size_t index)
{
    return world_name(worlds, index + 1);
}

yard_absolute_cell yard_stress_any_cell(const yard_stress_worlds *worlds, uint64_t *random)
{
    int32_t x = (int32_t)yard_random_below(random, (uint32_t)worlds->bounds.width);
    int32_t y = (int32_t)yard_random_below(random, (uint32_t)worlds->bounds.height);
    return (yard_absolute_cell){worlds->bounds.x + x, worlds->bounds.y + y, 0};
}

/* Open ground with buildings and marshes, the same on every run. The caller frees it. */
static char *simulate_terrain(size_t side)
{
    char *cells = malloc(side * side);
    if (!cells)
        return NULL;
    memset(cells, 1, side * side);
    uint64_t random = 1;
    for (size_t rect = 0; rect < side * side / CELLS_PER_RECT; rect++) {
        size_t width = 1 + yard_random_below(&random, LONGEST_RECT);
        size_t height = 1 + yard_random_below(&random, LONGEST_RECT);
        size_t left = yard_random_below(&random, (uint32_t)(side - width + 1));
        size_t top = yard_random_below(&random, (uint32_t)(side - height + 1));
        for (size_t y = top; y < top + height; y++)
            memset(cells + y * side + left, rect % 4 == 0 ? MARSH : 0, width);
    }
    return cells;
}

static json_int_t ttl_ms_of(const yard_stress_plan *plan)
{
    return (json_int_t)(plan->duration_us / 1000 + plan->instances * TTL_MS_PER_INSTANCE) +
           SPARE_TTL_MS;
}

/* Takes over `body`. */
static bool add_bases(yard_stress_worlds *worlds, yard_session *session,
                      const yard_stress_plan *plan, json_t *body, yard_bytes data)
{
    json_auto_t *edit = body;
    json_object_set_new(edit, "world", json_string(world_name(worlds, 0).text));
    json_object_set_new(edit, "ttl_ms", json_integer(ttl_ms_of(plan)));
    for (; worlds->bases < yard_session_partition_count(session); worlds->bases++) {
        session->partition = worlds->bases;
        if (!yard_session_do(session, YARD_STREAM_EDITS, json_incref(edit), data))
            return false;
    }
    return true;
}

static bool add_simulated(yard_stress_worlds *worlds, yard_session *session,
                          const yard_stress_plan *plan)
{
    size_t side = (size_t)plan->side;
    char *cells = simulate_terrain(side);
    if (!cells)
        return !yard_complain("out of memory");
    json_t *body =
        json_pack("{s:s,s:i,s:i}", "op", "world.create", "width", plan->side, "height", plan->side);
    bool ok = add_bases(worlds, session, plan, body, (yard_bytes){cells, side * side});
    free(cells);
    return ok;
}

static bool find_bounds(yard_stress_worlds *worlds, yard_session *session, const char *world,
                        const char *profile)
{
    json_t *body = json_pack("{s:s,s:s,s:s}", "op", "info", "world", world, "profile", profile);
    json_auto_t *info = yard_session_ask(session, YARD_STREAM_JOBS, body, (yard_bytes){0});
    yard_rect *bounds = &worlds->bounds;
    return info && (json_unpack(info, "{s:[i,i],s:i,s:i}", "origin", &bounds->x, &bounds->y,
                                "width", &bounds->width, "height", &bounds->height) == 0 ||
                    !yard_complain("cannot read the reply"));
}

/* Takes over `queries`. */
static json_t *job_of(const char *op, yard_name world, const char *profile, json_t *queries)
{
    return json_pack("{s:s,s:s,s:s,s:o}", "op", op, "world", world.text, "profile", profile,
                     "queries", queries);
}

static bool find_free_cells(yard_stress_worlds *worlds, yard_session *session, const char *profile)
{
    uint64_t random = 2;
    json_t *queries = json_array();
    for (size_t i = 0; i < YARD_STRESS_FREE_CELLS; i++) {
        yard_absolute_cell at = yard_stress_any_cell(worlds, &random);
        json_array_append_new(queries, json_pack("{s:[i,i]}", "at", at.x, at.y));
    }
    json_t *body = job_of("nearest", world_name(worlds, 0), profile, queries);
    json_auto_t *reply = yard_session_ask(session, YARD_STREAM_JOBS, body, (yard_bytes){0});
    bool ok = reply != NULL;
    for (size_t i = 0; ok && i < YARD_STRESS_FREE_CELLS; i++)
        ok = json_unpack(json_array_get(json_object_get(reply, "results"), i), "{s:[i,i]}", "cell",
                         &worlds->free_cells[i].x, &worlds->free_cells[i].y) == 0 ||
             !yard_complain("the world has no cell that is free for this profile");
    return ok;
}

static json_t *fork_of(const yard_stress_worlds *worlds, const yard_stress_plan *plan,
                       yard_name instance)
{
    return json_pack("{s:s,s:s,s:s,s:I}", "op", "world.fork", "from", world_name(worlds, 0).text,
                     "world", instance.text, "ttl_ms", ttl_ms_of(plan));
}

/* The first path on a world builds its search structures, which a running game has already. */
static json_t *first_path_on(const yard_stress_worlds *worlds, const yard_stress_plan *plan,
                             yard_name instance)
{
    const yard_absolute_cell *ends = worlds->free_cells;
    json_t *queries =
        json_pack("[{s:[i,i],s:[i,i]}]", "from", ends[0].x, ends[0].y, "to", ends[1].x, ends[1].y);
    return job_of("path", instance, plan->profile, queries);
}

/* Takes over `body`. */
static bool send_about(yard_session *session, yard_name world, yard_stream stream, json_t *body)
{
    char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    session->partition = yard_session_partition_of(session, world.text);
    bool ok = text ? yard_session_send(session, stream, text, (yard_bytes){0})
                   : !yard_complain("out of memory");
    free(text);
    return ok;
}

/* After an error it still takes the other replies, which would pass for those of later requests. */
static bool receive_successes(yard_session *session, size_t count)
{
    bool ok = true;
    for (; count > 0; count--) {
        json_auto_t *reply = yard_session_receive(session);
        const char *code;
        const char *message;
        if (!reply)
            return false;
        if (ok && yard_reply_is_error(reply, &code, &message))
            ok = !yard_complain("%s (%s)", message, code);
    }
    return ok;
}

static bool add_instances(yard_stress_worlds *worlds, yard_session *session,
                          const yard_stress_plan *plan)
{
    size_t first = worlds->instances;
    for (; worlds->instances < plan->instances && worlds->instances < first + WINDOW;
         worlds->instances++) {
        yard_name name = yard_stress_instance(worlds, worlds->instances);
        if (!send_about(session, name, YARD_STREAM_EDITS, fork_of(worlds, plan, name)))
            return false;
    }
    if (!receive_successes(session, worlds->instances - first))
        return false;
    for (size_t i = first; i < worlds->instances; i++) {
        yard_name name = yard_stress_instance(worlds, i);
        if (!send_about(session, name, YARD_STREAM_JOBS, first_path_on(worlds, plan, name)))
            return false;
    }
    return receive_successes(session, worlds->instances - first);
}

bool yard_stress_reach_partitions(const yard_stress_worlds *worlds, yard_session *session)
{
    json_auto_t *job = json_pack("{s:s,s:s}", "op", "info", "world", world_name(worlds, 0).text);
    bool ok = true;
    for (session->partition = 0; ok && session->partition < worlds->bases; session->partition++)
        ok = yard_session_do(session, YARD_STREAM_JOBS, json_incref(job), (yard_bytes){0});
    return ok;
}

bool yard_stress_worlds_open(yard_stress_worlds *worlds, yard_session *session,
                             const yard_stress_plan *plan)
{
    *worlds = (yard_stress_worlds){.run = yard_token_create("stress"),
                                   .bounds = {0, 0, plan->side, plan->side}};
    bool ok = plan->world
                  ? find_bounds(worlds, session, plan->world, plan->profile) &&
                        add_bases(worlds, session, plan,
                                  json_pack("{s:s,s:s}", "op", "world.fork", "from", plan->world),
                                  (yard_bytes){0})
                  : add_simulated(worlds, session, plan);
    ok = ok && find_free_cells(worlds, session, plan->profile);
    while (ok && worlds->instances < plan->instances)
        ok = add_instances(worlds, session, plan);
    return ok;
}

bool yard_stress_worlds_close(yard_stress_worlds *worlds, yard_session *session)
{
    /* All are queued before any is awaited, so they go even if no worker is running just now. */
    bool ok = true;
    size_t count = worlds->bases + worlds->instances;
    for (size_t i = 0; ok && i < count; i++) {
        bool is_base = i < worlds->bases;
        yard_name name =
            is_base ? world_name(worlds, 0) : yard_stress_instance(worlds, i - worlds->bases);
        session->partition = is_base ? i : yard_session_partition_of(session, name.text);
        char body[2 * YARD_MAX_NAME];
        snprintf(body, sizeof body, "{\"op\":\"world.delete\",\"world\":\"%s\"}", name.text);
        ok = yard_session_send(session, YARD_STREAM_EDITS, body, (yard_bytes){0});
    }
    if (session->timeout_ms > CLEANING_TIMEOUT_MS)
        session->timeout_ms = CLEANING_TIMEOUT_MS;
    for (; ok && count > 0; count--) {
        json_auto_t *reply = yard_session_receive(session);
        ok = reply != NULL;
    }
    return ok || !yard_complain("the worlds %s/* may be left until they expire", worlds->run.text);
}
