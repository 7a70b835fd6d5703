/* What the files of the engine library share. */
#pragma once
#include <locale.h>

#include "maps/base/array.h"
#include "workers/engine/engine.h"
#include <pathyard/engine.h>

struct pathyard_engine {
    yard_engine *core;
    char error[2000];
    locale_t plain_locale; /* for numbers in text, whatever locale the game has set */

    /* Of the last typed call. Holding it saves a cache search, and keeps link names alive. */
    yard_nav_data *nav;
    yard_snapshot *pinned;
    yard_nav_spec spec;

    pathyard_answer answer;
    YARD_ARRAY(pathyard_point) points;
    YARD_ARRAY(pathyard_link) links;
    YARD_ARRAY(pathyard_steering) steerings;
};

/* Sets the error unless `engine` is NULL, and returns false. */
__attribute__((format(printf, 2, 3))) bool yard_handle_fail(pathyard_engine *engine,
                                                            const char *format, ...);

/* The world as it is now, which the caller releases, and one of its profiles; or NULL. */
yard_snapshot *yard_handle_find(pathyard_engine *engine, const char *world,
                                const char *profile_name, const yard_feature **profile);

/* These set engine->nav: to a snapshot, or to a world as it is now. */
bool yard_handle_look_at(pathyard_engine *engine, yard_snapshot *snapshot, yard_nav_spec spec);
bool yard_handle_look(pathyard_engine *engine, const char *world, const char *profile,
                      yard_nav_spec spec);

/* Copies a caller's struct, which an older or newer header may have laid out. */
bool yard_handle_adopt(pathyard_engine *engine, const void *given, size_t given_size, void *known,
                       size_t known_size);

static inline yard_point yard_point_in(pathyard_point point)
{
    return (yard_point){point.x, point.y};
}

static inline pathyard_point yard_point_out(yard_point point)
{
    return (pathyard_point){point.x, point.y};
}
