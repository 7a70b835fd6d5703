#include "sdk/engine/handle.h"

#include <stdarg.h>
#include <stdio.h>

#include "sdk/sized.h"

bool yard_handle_fail(pathyard_engine *engine, const char *format, ...)
{
    if (!engine)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(engine->error, sizeof engine->error, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_in_nav(const pathyard_engine *engine, const yard_snapshot *snapshot,
                      yard_nav_spec spec)
{
    return engine->nav && engine->pinned == snapshot && engine->spec.profile == spec.profile &&
           engine->spec.depth == spec.depth && engine->spec.variant == spec.variant;
}

bool yard_handle_look_at(pathyard_engine *engine, yard_snapshot *snapshot, yard_nav_spec spec)
{
    if (is_in_nav(engine, snapshot, spec))
        return true;
    yard_nav_data *nav;
    if (yard_nav_open(yard_engine_cache(engine->core), snapshot, spec, &nav) != YARD_OK)
        return yard_handle_fail(engine, "overloaded: out of memory");
    yard_nav_close(engine->nav);
    yard_snapshot_release(engine->pinned);
    engine->nav = nav;
    engine->pinned = yard_snapshot_retain(snapshot);
    engine->spec = spec;
    return true;
}

yard_snapshot *yard_handle_find(pathyard_engine *engine, const char *world,
                                const char *profile_name, const yard_feature **profile)
{
    world = world ? world : "";
    profile_name = profile_name ? profile_name : "default";
    yard_snapshot *snapshot = yard_engine_world(engine->core, world);
    *profile = snapshot ? yard_snapshot_profile(snapshot, profile_name) : NULL;
    if (*profile)
        return snapshot;
    if (snapshot)
        yard_handle_fail(engine, "unknown_profile: \"%s\" has no profile \"%s\"", world,
                         profile_name);
    else
        yard_handle_fail(engine, "unknown_world: there is no world \"%s\"", world);
    yard_snapshot_release(snapshot);
    return NULL;
}

bool yard_handle_look(pathyard_engine *engine, const char *world, const char *profile,
                      yard_nav_spec spec)
{
    yard_snapshot *snapshot = yard_handle_find(engine, world, profile, &spec.profile);
    bool ok = snapshot && yard_handle_look_at(engine, snapshot, spec);
    yard_snapshot_release(snapshot);
    return ok;
}

bool yard_handle_adopt(pathyard_engine *engine, const void *given, size_t given_size, void *known,
                       size_t known_size)
{
    if (!engine || !given)
        return yard_handle_fail(engine, "bad_request: the request is NULL");
    return yard_sized_read(known, known_size, given, given_size) ||
           yard_handle_fail(engine, "unsupported: a field is newer than this library");
}
