#include "bake/options.h"

#include "maps/world/feature.h"

static double real_or(const yard_legend *legend, yard_key key, size_t index, double otherwise)
{
    const json_t *number = json_array_get(legend->of[key], index);
    return number ? json_real_value(number) : otherwise;
}

static bool check(const yard_reading *in, const yard_bake_options *options)
{
    double cells = options->agent_radius / options->frame.cell_size;
    if (cells > YARD_MAX_UNIT_SIZE / 2.0)
        return YARD_REFUSE(in, 0,
                           "--agent-radius %g is over the limit of %d cells; lower it, or give a "
                           "--cell-size of at least %g",
                           options->agent_radius, YARD_MAX_UNIT_SIZE / 2,
                           options->agent_radius * 2 / YARD_MAX_UNIT_SIZE);
    if (options->scale[0] == 0 || options->scale[1] == 0 || options->scale[2] == 0)
        return YARD_REFUSE(in, 0, "--scale must not be 0");
    return !options->has_clip ||
           (options->clip_min.x < options->clip_max.x &&
            options->clip_min.y < options->clip_max.y) ||
           YARD_REFUSE(in, 0, "--clip has no area; give two opposite corners");
}

bool yard_bake_options_read(const yard_reading *in, yard_bake_options *options)
{
    const yard_legend *legend = in->legend;
    int grid = yard_legend_number(legend, YARD_KEY_GRID);
    int terrain = yard_legend_number(legend, YARD_KEY_DEFAULT);
    double radius = real_or(legend, YARD_KEY_AGENT_RADIUS, 0, 0.6);
    double clip[4];
    for (size_t i = 0; i < 4; i++)
        clip[i] = real_or(legend, YARD_KEY_CLIP, i, 0);
    *options = (yard_bake_options){
        .grid = grid == YARD_UNSET ? YARD_GRID_SQUARE : (yard_grid)grid,
        .frame = yard_legend_frame(legend, (yard_frame){.cell_size = 0.3}),
        .agent_height = real_or(legend, YARD_KEY_AGENT_HEIGHT, 0, 2),
        .agent_radius = radius,
        .max_climb = real_or(legend, YARD_KEY_MAX_CLIMB, 0, 0.9),
        .max_slope = real_or(legend, YARD_KEY_MAX_SLOPE, 0, 45),
        .min_island = real_or(legend, YARD_KEY_MIN_ISLAND, 0, 16 * radius * radius),
        .is_z_up = yard_legend_number(legend, YARD_KEY_UP) == YARD_KEY_UP_Z,
        .has_clip = legend->of[YARD_KEY_CLIP] != NULL,
        .clip_min = {fmin(clip[0], clip[2]), fmin(clip[1], clip[3])},
        .clip_max = {fmax(clip[0], clip[2]), fmax(clip[1], clip[3])},
        .terrain = terrain == YARD_UNSET ? 1 : (uint8_t)terrain};
    for (size_t i = 0; i < 3; i++)
        options->scale[i] =
            real_or(legend, YARD_KEY_SCALE, i, real_or(legend, YARD_KEY_SCALE, 0, 1));
    return check(in, options);
}
