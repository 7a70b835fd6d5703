#include "service/cli/drawing.h"

#include "service/cli/picture.h"

bool yard_call_floor(const yard_call *call, int32_t *floor)
{
    const yard_number_rule rule = {.default_value = YARD_ALL_FLOORS, .max = YARD_MAX_FLOORS - 1};
    double number;
    if (!yard_call_number(call, "floor", rule, &number))
        return false;
    *floor = (int32_t)number;
    return true;
}

bool yard_check_drawing_flags(const yard_call *call)
{
    int32_t floor;
    return yard_call_floor(call, &floor) &&
           (floor == YARD_ALL_FLOORS || yard_call_draws(call) ||
            !yard_call_misuse(call, "--floor goes with --draw or --png; a cell is X,Y,FLOOR"));
}

bool yard_call_draw(const yard_call *call, const yard_scene *scene)
{
    const char *png = yard_call_option(call, "png");
    if (yard_call_option(call, "draw"))
        yard_scene_print(scene, stdout);
    return !png || yard_picture_write(png, scene, NULL);
}

bool yard_call_draw_world(const yard_call *call, yard_view view)
{
    if (!yard_call_draws(call))
        return true;
    yard_scene scene;
    const bool ok = yard_scene_fetch(&scene, view) && yard_call_draw(call, &scene);
    yard_scene_clear(&scene);
    return ok;
}
