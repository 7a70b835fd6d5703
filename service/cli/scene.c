#include "service/cli/scene.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "maps/base/plane.h"
#include "maps/world/snapshot.h"
#include "sdk/client/json_read.h"

static bool read_terrain(yard_scene *scene, const json_t *reply)
{
    scene->area = yard_region_in(reply);
    scene->area.width = yard_min(scene->area.width, YARD_MAX_SIDE);
    scene->area.height = yard_min(scene->area.height, YARD_MAX_SIDE);
    if (yard_rect_empty(scene->area))
        return false;
    scene->grid = yard_grid_in(reply);
    scene->frame = yard_frame_in(reply);
    scene->costs = calloc(yard_rect_area(scene->area), sizeof *scene->costs);
    scene->markings = calloc(yard_rect_area(scene->area), 1);
    if (!scene->costs || !scene->markings)
        return false;
    for (size_t y = 0; y < (size_t)scene->area.height; y++) {
        const json_t *runs = json_array_get(json_object_get(reply, "rows"), y);
        uint16_t *row = scene->costs + y * (size_t)scene->area.width;
        int32_t x = 0;
        for (size_t i = 0; i + 1 < json_array_size(runs); i += 2) {
            int32_t length =
                yard_max(0, yard_min(yard_integer_at(runs, i + 1), scene->area.width - x));
            while (length-- > 0)
                row[x++] = (uint16_t)yard_integer_at(runs, i);
        }
    }
    return true;
}

bool yard_scene_fetch(yard_scene *scene, yard_session *session, const json_t *reply,
                      const char *profile, const yard_rect *region)
{
    *scene = (yard_scene){0};
    json_t *body = json_pack("{s:s,s:b,s:s*,s:O,s:O}", "op", "terrain", "costs", true, "profile",
                             profile, "world", json_object_get(reply, "world"), "version",
                             json_object_get(reply, "version"));
    if (region)
        json_object_set_new(
            body, "region",
            json_pack("[iiii]", region->x, region->y, region->width, region->height));
    else if (json_object_get(reply, "coordinates"))
        json_object_set(body, "coordinates", json_object_get(reply, "coordinates"));
    json_auto_t *terrain = yard_session_ask(session, YARD_STREAM_JOBS, body, (yard_bytes){0});
    return terrain && (read_terrain(scene, terrain) || !yard_complain("no memory for the terrain"));
}

void yard_scene_clear(yard_scene *scene)
{
    free(scene->costs);
    free(scene->markings);
    free(scene->strokes.items);
    *scene = (yard_scene){0};
}

/* How far a line of cells is shifted, for a point in it. */
static double shift_at(const yard_scene *scene, yard_point point)
{
    int32_t line = yard_grid_shifts_columns(scene->grid) ? scene->area.x + (int32_t)floor(point.x)
                                                         : scene->area.y + (int32_t)floor(point.y);
    return yard_grid_is_hex(scene->grid) ? yard_half_cells(scene->grid, 0, line) / 2.0 - 0.25 : 0;
}

static yard_point shifted(const yard_scene *scene, yard_point point, double sign)
{
    *(yard_grid_shifts_columns(scene->grid) ? &point.y : &point.x) += sign * shift_at(scene, point);
    return point;
}

size_t yard_scene_cell_under(const yard_scene *scene, yard_point point)
{
    point = shifted(scene, point, -1);
    bool is_inside =
        point.x >= 0 && point.y >= 0 && point.x < scene->area.width && point.y < scene->area.height;
    return is_inside ? (size_t)point.y * (size_t)scene->area.width + (size_t)point.x : SIZE_MAX;
}

/* From regular hexes to bricks. */
static yard_point as_bricks(yard_grid grid, yard_point point)
{
    point = yard_plane_as_rows(grid, point);
    return yard_plane_as_rows(grid, (yard_point){point.x + 0.25 + yard_grid_shifts_even(grid) / 2.0,
                                                 point.y / YARD_HEX_LINE_SPACING + 0.5});
}

static yard_point point_of(const yard_scene *scene, const json_t *pair, bool is_cell)
{
    yard_point point = is_cell ? yard_plane_centre(scene->grid, yard_cell_under(yard_pair_in(pair)))
                               : yard_frame_to_plane(scene->frame, yard_pair_in(pair));
    return yard_point_minus(yard_grid_is_hex(scene->grid) ? as_bricks(scene->grid, point) : point,
                            (yard_point){scene->area.x, scene->area.y});
}

static void mark(yard_scene *scene, yard_point point, yard_marking marking)
{
    size_t cell = yard_scene_cell_under(scene, point);
    if (cell != SIZE_MAX && marking > scene->markings[cell])
        scene->markings[cell] = (uint8_t)marking;
}

static void mark_stroke(yard_scene *scene, yard_stroke stroke)
{
    yard_point change = {stroke.to.x - stroke.from.x, stroke.to.y - stroke.from.y};
    int steps = stroke.is_link ? 1 : (int)ceil(fmax(1, fmax(fabs(change.x), fabs(change.y))));
    for (int i = 0; i <= steps; i++)
        mark(scene,
             (yard_point){stroke.from.x + change.x * i / steps,
                          stroke.from.y + change.y * i / steps},
             YARD_ON_PATH);
}

static bool is_link_at(const json_t *links, size_t index)
{
    for (size_t i = 0; i < json_array_size(links); i++)
        if (json_integer_value(json_object_get(json_array_get(links, i), "at")) ==
            (json_int_t)index)
            return true;
    return false;
}

bool yard_scene_add_path(yard_scene *scene, const json_t *result, bool has_cells)
{
    const json_t *points = json_object_get(result, "path");
    if (json_array_size(points) == 0)
        return true;
    yard_point at = point_of(scene, json_array_get(points, 0), has_cells);
    mark(scene, at, YARD_AT_START);
    for (size_t i = 1; i < json_array_size(points); i++) {
        yard_stroke stroke = {at, point_of(scene, json_array_get(points, i), has_cells),
                              is_link_at(json_object_get(result, "links"), i - 1)};
        if (!YARD_PUSH(scene->strokes, stroke))
            return !yard_complain("no memory for the path");
        mark_stroke(scene, stroke);
        at = stroke.to;
    }
    mark(scene, at, YARD_AT_GOAL);
    return true;
}

void yard_scene_print(const yard_scene *scene, FILE *out)
{
    bool in_colour = isatty(fileno(out)) && !getenv("NO_COLOR");
    for (size_t i = 0; i < yard_rect_area(scene->area); i++) {
        if (scene->markings[i] == YARD_UNMARKED)
            fputc("#.~"[yard_min(scene->costs[i], 2)], out);
        else
            fprintf(out, in_colour ? "\033[1;32m%c\033[0m" : "%c", " *SG"[scene->markings[i]]);
        if ((i + 1) % (size_t)scene->area.width == 0)
            fputc('\n', out);
    }
}
