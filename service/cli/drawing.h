/* The flags --draw, --png and --floor. */
#pragma once
#include "service/cli/scene.h"

/* clang-format off */
#define YARD_DRAWING_OPTIONS(what)                                                                 \
    {"draw", NULL, "draw the " what " in the terminal"},                                           \
    {"png", "FILE", "draw the " what " as a picture"},                                             \
    {"floor", "FLOOR", "draw only this floor [all]"}
/* clang-format on */

static inline bool yard_call_draws(const yard_call *call)
{
    return yard_call_option(call, "draw") || yard_call_option(call, "png");
}

/* The rest return false after complaining. With no --floor this gives YARD_ALL_FLOORS. */
bool yard_call_floor(const yard_call *call, int32_t *floor);

/* For a command whose --floor is only for drawing. */
bool yard_check_drawing_flags(const yard_call *call);

/* These two draw whatever the flags ask for. */
bool yard_call_draw(const yard_call *call, const yard_scene *scene);
bool yard_call_draw_world(const yard_call *call, yard_view view);
