#include "tests/support/rig.h"

#include "tests/support/must.h"

rig rig_create(yard_cache_options options)
{
    rig engine = {.searcher = yard_searcher_create()};
    if (!engine.searcher)
        die("out of memory");
    MUST(yard_cache_create(options, &engine.cache));
    return engine;
}

rig rig_create_for(const grid *map)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    yard_snapshot *snapshot = grid_to_snapshot(map);
    rig_show(&engine, snapshot);
    yard_snapshot_release(snapshot);
    return engine;
}

void rig_destroy(rig *engine)
{
    yard_nav_close(engine->nav);
    yard_searcher_destroy(engine->searcher);
    yard_cache_destroy(engine->cache);
    *engine = (rig){0};
}

void rig_show(rig *engine, yard_snapshot *snapshot)
{
    rig_show_for(engine, snapshot, YARD_MODE_FAST);
}

void rig_show_for(rig *engine, yard_snapshot *snapshot, yard_mode mode)
{
    yard_nav_close(engine->nav);
    MUST(yard_nav_open(engine->cache, snapshot, yard_path_nav(mode), &engine->nav));
}

yard_path rig_path(rig *engine, yard_path_query query)
{
    yard_path path;
    yard_status status = yard_path_find(engine->nav, engine->searcher, &query, &path);
    if (status != YARD_OK)
        die("status %d for the path from [%d,%d] to [%d,%d]", status, query.from.x, query.from.y,
            query.goal.to.x, query.goal.to.y);
    return path;
}
