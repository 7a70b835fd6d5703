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

/* Whether the status is YARD_OK. If not, the error refers to this page of the manual. */
bool yard_handle_succeeds(pathyard_engine *engine, yard_status status, const char *manual);

/* Copies a caller's struct, which an older or newer header may have laid out. */
bool yard_handle_adopt(pathyard_engine *engine, const void *given, size_t given_size, void *known,
                       size_t known_size);

/* For a status that is an answer: one before YARD_STOPPED. */
static inline pathyard_status yard_handle_status(yard_status status)
{
    static const pathyard_status statuses[YARD_STOPPED] = {
        [YARD_OK] = PATHYARD_OK,
        [YARD_UNREACHABLE] = PATHYARD_UNREACHABLE,
        [YARD_OUT_OF_BOUNDS] = PATHYARD_OUT_OF_BOUNDS,
        [YARD_START_BLOCKED] = PATHYARD_START_BLOCKED,
        [YARD_GOAL_BLOCKED] = PATHYARD_GOAL_BLOCKED,
        [YARD_OVER_BUDGET] = PATHYARD_OVER_BUDGET};
    return statuses[status];
}

static inline yard_point yard_point_in(pathyard_point point)
{
    return (yard_point){point.x, point.y};
}

static inline pathyard_point yard_point_out(yard_point point)
{
    return (pathyard_point){point.x, point.y};
}

/* Former names, until their last users have moved. */
#include "workers/offline.h"
#define offline core
#define yard_engine_fail yard_handle_fail
#define yard_engine_find yard_handle_find
#define yard_engine_look_at yard_handle_look_at
#define yard_engine_look yard_handle_look
#define yard_engine_succeeds yard_handle_succeeds
#define yard_engine_adopt yard_handle_adopt
#define yard_engine_status yard_handle_status
