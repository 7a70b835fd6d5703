#include "tests/bench/detour/level.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "bake/mesh.h"
#include "maps/formats/map.h"
#include "tests/support/must.h"

static void add_triangle(level *made, triangle next)
{
    made->triangles = must_grow(made->triangles, made->count, sizeof next);
    made->triangles[made->count++] = next;
    for (const position *at = next.corners; at < next.corners + 3; at++) {
        made->min = (position){fminf(made->min.x, at->x), fminf(made->min.y, at->y),
                               fminf(made->min.z, at->z)};
        made->max = (position){fmaxf(made->max.x, at->x), fmaxf(made->max.y, at->y),
                               fmaxf(made->max.z, at->z)};
    }
}

static void add_mesh(level *made, const char *path, yard_map_flags flags)
{
    yard_legend legend = {0};
    yard_map notes = {0};
    yard_map_error error = {0};
    const yard_reading in = {path, &legend, &notes, &error, false};
    yard_source source = {0};
    yard_bake_options options;
    yard_mesh mesh;
    if (!yard_legend_set_flags(&in, flags) || !yard_bake_options_read(&in, &options) ||
        !yard_source_read(&in, &source) || !yard_mesh_read(&in, &source, &options, &mesh))
        die("%s: %s", path, error.cause);
    if (options.is_z_up || yard_grid_is_hex(options.grid))
        die("%s: only squares with y up are compared", path);
    for (size_t i = 0; i < mesh.triangles.count; i++) {
        const yard_triangle *given = &mesh.triangles.items[i];
        triangle next = {.is_ground = given->is_ground && given->terrain};
        for (int j = 0; j < 3; j++) {
            const yard_vertex vertex = mesh.vertices.items[given->corners[j]];
            const yard_point at =
                yard_frame_from_plane(options.frame, (yard_point){vertex.u, vertex.v});
            next.corners[j] = (position){(float)at.x, (float)vertex.height, (float)at.y};
        }
        add_triangle(made, next);
    }
    if (options.has_clip) {
        made->min = (position){(float)options.clip_min.x, made->min.y, (float)options.clip_min.y};
        made->max = (position){(float)options.clip_max.x, made->max.y, (float)options.clip_max.y};
    }
    made->cell_size = (float)options.frame.cell_size;
    made->agent_height = (float)options.agent_height;
    made->agent_radius = (float)options.agent_radius;
    made->max_climb = (float)options.max_climb;
    yard_mesh_clear(&mesh);
    free(source.text);
    yard_map_free(&notes);
    yard_legend_clear(&legend);
}

/* A triangle inside each run of free cells. It touches every one, so Recast gets just those cells.
 */
static void add_cells(level *made, const yard_map *map)
{
    for (int32_t y = 0; y < map->height; y++) {
        const uint8_t *row = map->terrain + (size_t)y * (size_t)map->width;
        for (int32_t first = 0, end = 0; first < map->width; first = ++end) {
            while (end < map->width && row[end])
                end++;
            const float left = (float)first + 0.1F;
            const float top = (float)y + 0.1F;
            if (end > first)
                add_triangle(
                    made,
                    (triangle){{{left, 0, top}, {left, 0, top + 0.8F}, {(float)end - 0.1F, 0, top}},
                               true});
        }
    }
    made->min = (position){0, -0.1F, 0};
    made->max = (position){(float)map->width, 1, (float)map->height};
    made->cell_size = made->agent_height = made->max_climb = 1;
    made->keeps_ledges = true;
}

level level_read(const char *path, yard_map_flags flags, const yard_map *map)
{
    level made = {.min = {FLT_MAX, FLT_MAX, FLT_MAX}, .max = {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    if (map->is_baked)
        add_mesh(&made, path, flags);
    else if (map->terrain && map->floors <= 1 && !map->grid && !map->changes && flags.count == 0)
        add_cells(&made, map);
    else
        die("%s is neither a mesh nor a plain map of squares", path);
    return made;
}
