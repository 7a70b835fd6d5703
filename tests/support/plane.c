#include "tests/support/plane.h"

#include <stdio.h>
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/support/must.h"
#include "tests/support/scenario.h"

static bool is_wall(const grid *map, int32_t x, int32_t y)
{
    return !grid_at(map, (yard_absolute_cell){x + map->bounds.x, y + map->bounds.y});
}

/* A bit for each wall round a point of the lattice: NW, NE, SW, SE. */
static unsigned walls_round(const grid *map, int32_t x, int32_t y)
{
    return is_wall(map, x - 1, y - 1) | is_wall(map, x, y - 1) << 1 | is_wall(map, x - 1, y) << 2 |
           is_wall(map, x, y) << 3;
}

static bool is_pinch(const grid *map, int32_t x, int32_t y)
{
    return walls_round(map, x, y) == 6 || walls_round(map, x, y) == 9;
}

static bool crosses_box(yard_point from, yard_point to, yard_point min, yard_point max)
{
    if (fmax(from.x, to.x) <= min.x || fmin(from.x, to.x) >= max.x || fmax(from.y, to.y) <= min.y ||
        fmin(from.y, to.y) >= max.y)
        return false;
    bool sides[2] = {false, false};
    for (int corner = 0; corner < 4; corner++) {
        yard_point at = {corner & 1 ? max.x : min.x, corner & 2 ? max.y : min.y};
        double side = yard_cross(yard_point_minus(to, from), yard_point_minus(at, from));
        sides[0] |= side < 0;
        sides[1] |= side > 0;
    }
    return sides[0] && sides[1];
}

bool plane_is_clear(const grid *map, bool squeezes, yard_point from, yard_point to)
{
    for (int32_t y = (int32_t)fmin(from.y, to.y) - 1; y <= fmax(from.y, to.y); y++) {
        for (int32_t x = (int32_t)fmin(from.x, to.x) - 1; x <= fmax(from.x, to.x); x++) {
            yard_point at = {x, y};
            /* Boxes of two walls catch a line along the edge between them. */
            if (is_wall(map, x, y) &&
                (crosses_box(from, to, at, (yard_point){x + 1 + is_wall(map, x + 1, y), y + 1}) ||
                 crosses_box(from, to, at, (yard_point){x + 1, y + 1 + is_wall(map, x, y + 1)})))
                return false;
            yard_point back = yard_point_minus(from, at);
            yard_point on = yard_point_minus(to, at);
            if (!squeezes && yard_cross(back, on) == 0 && yard_dot(back, on) < 0 &&
                is_pinch(map, x, y))
                return false;
        }
    }
    return true;
}

double plane_shortest(const grid *map, bool squeezes, yard_point from, yard_point to)
{
    struct node {
        yard_point point;
        double length;
    } *nodes = must_allocate(grid_area(map) + 2, sizeof *nodes);
    size_t count = 0;
    nodes[count++] = (struct node){to, INFINITY};
    for (int32_t y = 1; y < map->bounds.height; y++)
        for (int32_t x = 1; x < map->bounds.width; x++)
            if (__builtin_popcount(walls_round(map, x, y)) == 1 ||
                (squeezes && is_pinch(map, x, y)))
                nodes[count++] = (struct node){{x, y}, INFINITY};
    for (struct node settled = {from, 0}; count > 0;) {
        size_t best = 0;
        for (size_t i = 0; i < count; i++) {
            double length = settled.length + yard_distance(settled.point, nodes[i].point);
            if (length < nodes[i].length &&
                length + yard_distance(nodes[i].point, to) <= nodes[0].length &&
                plane_is_clear(map, squeezes, settled.point, nodes[i].point))
                nodes[i].length = length;
            if (nodes[i].length + yard_distance(nodes[i].point, to) <
                nodes[best].length + yard_distance(nodes[best].point, to))
                best = i;
        }
        if (best == 0)
            break;
        settled = nodes[best];
        nodes[best] = nodes[--count];
    }
    double length = nodes[0].length;
    free(nodes);
    return length;
}

double plane_engine_length(yard_any_angle *search, const yard_nav_data *nav, yard_point from,
                           yard_point to, yard_polyline *path)
{
    yard_status status =
        yard_any_angle_find(search, nav->corners, from, (yard_plane_goals){&to, 1, NULL, INFINITY},
                            (yard_stop){0}, path);
    if (status == YARD_UNREACHABLE)
        return INFINITY;
    MUST(status);
    double length = 0;
    for (size_t i = 1; i < path->count; i++)
        length += yard_distance(path->items[i - 1].point, path->items[i].point);
    return length;
}

plane_query *plane_queries_read(const char *path, size_t *count)
{
    FILE *file = fopen(path, "re");
    if (!file)
        die("cannot read %s", path);
    plane_query *queries = NULL;
    *count = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        double numbers[16];
        size_t fields = 0;
        for (char *rest = line, *word;
             fields < COUNT_OF(numbers) && (word = strtok_r(rest, " \t\r\n", &rest));)
            numbers[fields++] = strtod(word, NULL);
        if (fields < 5)
            continue;
        const double *last = numbers + fields - 5;
        queries = must_grow(queries, *count, sizeof *queries);
        queries[(*count)++] = (plane_query){{last[0], last[1]}, {last[2], last[3]}, last[4]};
    }
    fclose(file);
    return queries;
}

grid plane_map_for(const char *path, char name[128])
{
    const char *file = strrchr(path, '/') + 1;
    snprintf(name, 128, "%.*s", (int)strcspn(file, "."), file);
    char scen[4096];
    snprintf(scen, sizeof scen, "%.*s../movingai/%s.map.scen", (int)(file - path), path, name);
    scenario loaded = scenario_read(scen);
    free(loaded.steps);
    return loaded.map;
}
