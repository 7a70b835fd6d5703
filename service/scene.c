#include "service/scene.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "maps/world/snapshot.h"

static int32_t number_at(const json_t *list, size_t index)
{
    return (int32_t)json_integer_value(json_array_get(list, index));
}

yard_cell yard_cell_from_json(const json_t *pair)
{
    return (yard_cell){number_at(pair, 0), number_at(pair, 1)};
}

static bool read_terrain(yard_scene *scene, const json_t *reply)
{
    const json_t *region = json_object_get(reply, "region");
    scene->area = (yard_rect){number_at(region, 0), number_at(region, 1),
                              yard_min(number_at(region, 2), YARD_MAX_SIDE),
                              yard_min(number_at(region, 3), YARD_MAX_SIDE)};
    if (yard_rect_empty(scene->area))
        return false;
    scene->terrain = calloc(yard_scene_size(scene), 1);
    scene->markings = calloc(yard_scene_size(scene), 1);
    if (!scene->terrain || !scene->markings)
        return false;
    for (size_t y = 0; y < (size_t)scene->area.height; y++) {
        const json_t *runs = json_array_get(json_object_get(reply, "rows"), y);
        uint8_t *row = scene->terrain + y * (size_t)scene->area.width;
        int32_t x = 0;
        for (size_t i = 0; i + 1 < json_array_size(runs); i += 2) {
            int32_t length = yard_max(0, yard_min(number_at(runs, i + 1), scene->area.width - x));
            memset(row + x, number_at(runs, i), (size_t)length);
            x += length;
        }
    }
    return true;
}

bool yard_scene_fetch(yard_scene *scene, yard_session *session, const json_t *reply, json_t *region)
{
    *scene = (yard_scene){0};
    json_t *body =
        json_pack("{s:s,s:O,s:O,s:o*}", "op", "terrain", "world", json_object_get(reply, "world"),
                  "version", json_object_get(reply, "version"), "region", region);
    json_t *terrain = yard_session_ask(session, YARD_STREAM_JOBS, body, (yard_bytes){0});
    bool ok = terrain && read_terrain(scene, terrain);
    if (terrain && !ok)
        yard_complain("no memory for the terrain");
    json_decref(terrain);
    return ok;
}

void yard_scene_clear(yard_scene *scene)
{
    free(scene->terrain);
    free(scene->markings);
    *scene = (yard_scene){0};
}

void yard_scene_mark(yard_scene *scene, yard_cell cell, yard_marking marking)
{
    yard_rect area = scene->area;
    if (yard_rect_holds(area, cell))
        scene->markings[(cell.y - area.y) * area.width + (cell.x - area.x)] = (uint8_t)marking;
}

void yard_scene_mark_path(yard_scene *scene, const json_t *points)
{
    if (json_array_size(points) == 0)
        return;
    yard_cell start = yard_cell_from_json(json_array_get(points, 0));
    yard_cell at = start;
    for (size_t i = 1; i < json_array_size(points); i++) {
        yard_cell next = yard_cell_from_json(json_array_get(points, i));
        while (!yard_cell_equal(at, next)) {
            at.x += (next.x > at.x) - (next.x < at.x);
            at.y += (next.y > at.y) - (next.y < at.y);
            yard_scene_mark(scene, at, YARD_ON_PATH);
        }
    }
    yard_scene_mark(scene, start, YARD_AT_START);
    yard_scene_mark(scene, at, YARD_AT_GOAL);
}

void yard_scene_print(const yard_scene *scene, FILE *out)
{
    bool in_colour = isatty(fileno(out)) && !getenv("NO_COLOR");
    for (size_t i = 0; i < yard_scene_size(scene); i++) {
        if (scene->markings[i] == YARD_UNMARKED)
            fputc("#.~"[yard_min(scene->terrain[i], 2)], out);
        else
            fprintf(out, in_colour ? "\033[1;32m%c\033[0m" : "%c", " *SG"[scene->markings[i]]);
        if ((i + 1) % (size_t)scene->area.width == 0)
            fputc('\n', out);
    }
}
