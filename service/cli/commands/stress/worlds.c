#include "service/cli/commands/stress/worlds.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/random.h"

enum {
    SPARE_TTL_MS = 600000, /* for setting up, and for the last replies */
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

yard_name yard_stress_shard_world(const yard_stress_worlds *worlds, size_t shard)
{
    return world_name(worlds, shard + 1);
}

yard_absolute_cell yard_stress_any_cell(const yard_stress_worlds *worlds, uint64_t *random)
{
    int32_t x = (int32_t)yard_random_below(random, (uint32_t)worlds->bounds.width);
    int32_t y = (int32_t)yard_random_below(random, (uint32_t)worlds->bounds.height);
    return (yard_absolute_cell){worlds->bounds.x + x, worlds->bounds.y + y};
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

static bool add_world(yard_stress_worlds *worlds, yard_session *session,
                      const yard_stress_plan *plan, json_t *body, yard_bytes data)
{
    json_object_set_new(body, "world", json_string(world_name(worlds, worlds->count).text));
    json_object_set_new(body, "ttl_ms",
                        json_integer((json_int_t)plan->duration_us / 1000 + SPARE_TTL_MS));
    bool ok = yard_session_do(session, YARD_STREAM_EDITS, body, data);
    worlds->count += ok;
    return ok;
}

static bool add_fork(yard_stress_worlds *worlds, yard_session *session,
                     const yard_stress_plan *plan, const char *from)
{
    return add_world(worlds, session, plan,
                     json_pack("{s:s,s:s}", "op", "world.fork", "from", from), (yard_bytes){0});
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
    bool ok = add_world(worlds, session, plan, body, (yard_bytes){cells, side * side});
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

/* The first path on a world builds its search structures, which a running game has already. */
static bool warm_up(const yard_stress_worlds *worlds, yard_session *session, const char *profile,
                    size_t shard)
{
    const yard_absolute_cell *ends = worlds->free_cells;
    json_t *queries =
        json_pack("[{s:[i,i],s:[i,i]}]", "from", ends[0].x, ends[0].y, "to", ends[1].x, ends[1].y);
    return yard_session_do(session, YARD_STREAM_JOBS,
                           job_of("path", yard_stress_shard_world(worlds, shard), profile, queries),
                           (yard_bytes){0});
}

bool yard_stress_worlds_open(yard_stress_worlds *worlds, yard_session *session,
                             const yard_stress_plan *plan)
{
    *worlds = (yard_stress_worlds){.run = yard_token_create("stress"),
                                   .bounds = {0, 0, plan->side, plan->side}};
    bool ok = plan->world ? find_bounds(worlds, session, plan->world, plan->profile) &&
                                add_fork(worlds, session, plan, plan->world)
                          : add_simulated(worlds, session, plan);
    ok = ok && find_free_cells(worlds, session, plan->profile);
    for (size_t shard = 0; ok && shard < plan->shards; shard++)
        ok = add_fork(worlds, session, plan, world_name(worlds, 0).text) &&
             warm_up(worlds, session, plan->profile, shard);
    return ok;
}

bool yard_stress_worlds_close(yard_stress_worlds *worlds, yard_session *session)
{
    /* All are queued before any is awaited, so they go even if no worker is running just now. */
    bool ok = true;
    for (size_t i = 0; ok && i < worlds->count; i++) {
        char body[2 * YARD_MAX_NAME];
        snprintf(body, sizeof body, "{\"op\":\"world.delete\",\"world\":\"%s\"}",
                 world_name(worlds, i).text);
        ok = yard_session_send(session, YARD_STREAM_EDITS, body, (yard_bytes){0});
    }
    if (session->timeout_ms > CLEANING_TIMEOUT_MS)
        session->timeout_ms = CLEANING_TIMEOUT_MS;
    for (; ok && worlds->count > 0; worlds->count--) {
        json_auto_t *reply = yard_session_receive(session);
        ok = reply != NULL;
    }
    return ok || !yard_complain("the worlds %s/* may be left until they expire", worlds->run.text);
}
