/* An engine's life, its worlds, and requests in JSON. */
#include <stdlib.h>

#include "sdk/engine/handle.h"

enum { DEFAULT_CACHE_BYTES = 256 << 20, HISTORY_EDITS = 100 };

static pathyard_engine *engine_around(yard_engine *core)
{
    pathyard_engine *engine = core ? calloc(1, sizeof *engine) : NULL;
    if (engine && (engine->plain_locale = newlocale(LC_ALL_MASK, "C", NULL))) {
        engine->core = core;
        engine->site.cache = yard_engine_cache(core);
        engine->site.fields = yard_engine_fields(core);
        return engine;
    }
    free(engine);
    yard_engine_destroy(core);
    return NULL;
}

pathyard_engine *pathyard_engine_create(size_t cache_bytes)
{
    yard_cache_options options = {.budget_bytes = cache_bytes ? cache_bytes : DEFAULT_CACHE_BYTES};
    pathyard_engine *engine = engine_around(yard_engine_create(options));
    if (engine && yard_engine_set_history(engine->core, HISTORY_EDITS).ok)
        return engine;
    pathyard_engine_destroy(engine);
    return NULL;
}

pathyard_engine *pathyard_engine_share(const pathyard_engine *engine)
{
    return engine ? engine_around(yard_engine_share(engine->core)) : NULL;
}

void pathyard_engine_destroy(pathyard_engine *engine)
{
    if (!engine)
        return;
    yard_nav_close(engine->nav);
    yard_snapshot_release(engine->pinned);
    yard_engine_destroy(engine->core);
    freelocale(engine->plain_locale);
    free(engine->lists.items);
    free(engine->goals.items);
    free(engine->points.items);
    free(engine->floors.items);
    free(engine->points_3d.items);
    free(engine->links.items);
    free(engine->breaches.items);
    free(engine->steerings.items);
    free(engine);
}

const char *pathyard_engine_error(const pathyard_engine *engine)
{
    return engine ? engine->error : "overloaded: there is no engine";
}

static const char *outcome_of(pathyard_engine *engine, yard_engine_reply reply)
{
    return reply.ok || yard_handle_refuse(engine, reply.fault) ? reply.json : NULL;
}

const char *pathyard_engine_edit(pathyard_engine *engine, const char *json, const void *data,
                                 size_t data_size)
{
    if (!engine)
        return NULL;
    locale_t games = uselocale(engine->plain_locale);
    yard_engine_reply reply = yard_engine_edit(engine->core, json ? json : "", data, data_size);
    uselocale(games);
    return outcome_of(engine, reply);
}

const char *pathyard_engine_job(pathyard_engine *engine, const char *json)
{
    return pathyard_engine_job_with_data(engine, json, NULL, 0);
}

const char *pathyard_engine_job_with_data(pathyard_engine *engine, const char *json,
                                          const void *data, size_t data_size)
{
    if (!engine)
        return NULL;
    locale_t games = uselocale(engine->plain_locale);
    yard_engine_reply reply =
        yard_engine_job_with_data(engine->core, json ? json : "", data, data_size);
    uselocale(games);
    return outcome_of(engine, reply);
}

const void *pathyard_engine_field(pathyard_engine *engine, const char *key, size_t *size)
{
    size_t unwanted;
    const void *field =
        engine ? yard_engine_field(engine->core, key, size ? size : &unwanted) : NULL;
    if (!field)
        yard_handle_fail(engine, "bad_request: the last job stored no such field");
    return field;
}

bool pathyard_engine_load(pathyard_engine *engine, const char *world, const char *file)
{
    yard_map map;
    yard_map_error error;
    if (!engine || !world || !file)
        return yard_handle_fail(engine, "bad_request: the world's name or the file's is NULL");
    locale_t games = uselocale(engine->plain_locale);
    bool is_read = yard_map_read(file, (yard_map_flags){0}, &map, &error);
    bool ok = is_read && outcome_of(engine, yard_engine_load(engine->core, world, &map));
    uselocale(games);
    yard_map_free(&map);
    if (!is_read)
        return error.line
                   ? yard_handle_fail(engine, "bad_request: %s:%zu: %s", error.file, error.line,
                                      error.cause)
                   : yard_handle_fail(engine, "bad_request: %s: %s", error.file, error.cause);
    return ok;
}
