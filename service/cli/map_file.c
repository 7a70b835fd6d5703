#include "service/cli/map_file.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/array.h"
#include "workers/replica/export.h"

static yard_map_flags flags_of(const yard_call *call)
{
    return call ? (yard_map_flags){call->sources.flags, call->sources.flag_count}
                : (yard_map_flags){0};
}

bool yard_check_map_flags(const yard_call *call, bool has_map_file)
{
    yard_map_flags flags = flags_of(call);
    for (size_t i = 0; !has_map_file && i < flags.count; i++)
        if (yard_is_map_flag(flags.items[i].name))
            return !yard_call_misuse(call, "--%s goes with --map", flags.items[i].name);
    yard_map_error error;
    return yard_map_flags_check(flags, &error) || !yard_call_misuse(call, "%s", error.cause);
}

static bool count_one(void *count, const yard_feature *feature)
{
    (void)feature;
    ++*(size_t *)count;
    return true;
}

static size_t count_features(const yard_snapshot *snapshot, yard_feature_kind kind)
{
    size_t count = 0;
    yard_snapshot_each(snapshot, kind, count_one, &count);
    return count;
}

static void note_exported(const yard_named_world *exported, yard_map *map)
{
    const yard_snapshot *world = exported->world.snapshot;
    yard_rect bounds = yard_snapshot_bounds(world);
    yard_bytes grid = yard_word_at(YARD_GRID_NAMES, yard_snapshot_grid(world));
    char version[YARD_ID_TEXT_SIZE];
    json_decref(map->notes);
    map->notes = json_pack(
        "[o,o]",
        json_sprintf("exported from %s at version %s, %.*s grid from %d,%d", exported->name.text,
                     yard_id_format(exported->world.version, version), (int)grid.size, grid.at,
                     bounds.x, bounds.y),
        json_sprintf("profiles: %zu, areas: %zu, links: %zu, fences: %zu",
                     count_features(world, YARD_PROFILE), count_features(world, YARD_AREA),
                     count_features(world, YARD_LINK), count_features(world, YARD_FENCE)));
}

/* Decodes it once here, so that a damaged file is refused by name before anything is sent. Gives
 * the map its size, and a note of the rest. */
static bool describe_exported(const char *file, yard_map *map)
{
    yard_named_world exported;
    yard_fault fault;
    if (!yard_export_decode(yard_map_data(map), &exported, &fault)) {
        yard_map_free(map);
        return !yard_complain("%s: %s", file, fault.message);
    }
    yard_snapshot *world = exported.world.snapshot;
    yard_rect bounds = yard_snapshot_bounds(world);
    map->width = bounds.width;
    map->height = bounds.height;
    map->floors = yard_snapshot_floors(world);
    map->frame = yard_snapshot_frame(world);
    if (!map->is_baked)
        note_exported(&exported, map);
    yard_snapshot_release(world);
    return true;
}

bool yard_read_map(const char *file, const yard_call *call, yard_map *map)
{
    yard_map_error error;
    bool ok = yard_map_read(file, flags_of(call), map, &error);
    if (!ok && error.line > 0)
        yard_complain("%s:%zu: %s", error.file, error.line, error.cause);
    else if (!ok)
        yard_complain("%s: %s", error.file, error.cause);
    return ok && (!map->exported || describe_exported(file, map));
}

static void print_changes(const json_t *changes)
{
    static const char *const verbs[] = {"profile", "area", "link", "fence", "ramp", "paint"};
    const char *lead = "with";
    for (size_t i = 0; i < YARD_COUNT_OF(verbs); i++) {
        size_t count = 0;
        for (size_t j = 0; j < json_array_size(changes); j++) {
            const char *verb = json_string_value(json_object_get(json_array_get(changes, j), "do"));
            count += verb && strcmp(verb, verbs[i]) == 0;
        }
        if (count == 0)
            continue;
        printf("%s %zu %s%s", lead, count, verbs[i], count == 1 ? "" : "s");
        lead = ",";
    }
    if (lead[0] == ',')
        putchar('\n');
}

static void print_terrain(const yard_map *map)
{
    size_t count = yard_map_cells(map);
    size_t blocked = map->cells_in_objects;
    for (size_t i = 0; i < count; i++)
        blocked += map->terrain[i] == 0;
    printf("%s map, %s grid", map->format, map->grid ? map->grid : "square");
    if (map->origin.x || map->origin.y)
        printf(" from %d,%d", map->origin.x, map->origin.y);
    if (map->floors > 1)
        printf(", %d floors", map->floors);
    printf(", %.1f%% blocked (%zu of %zu cells)\n", 100.0 * (double)blocked / (double)count,
           blocked, count);
}

void yard_print_map_summary(const yard_map *map)
{
    if (!map->exported)
        print_terrain(map);
    else if (map->floors > 1 && !map->is_baked)
        printf("%d floors\n", map->floors);
    print_changes(map->changes);
    if (!yard_frame_is_unit(map->frame))
        printf("cell size %.15g, offset %.15g,%.15g\n", map->frame.cell_size, map->frame.offset.x,
               map->frame.offset.y);
    for (size_t i = 0; i < json_array_size(map->notes); i++)
        puts(json_string_value(json_array_get(map->notes, i)));
}

bool yard_print_map_request(const yard_map *map, const char *world)
{
    if (map->exported)
        return !yard_complain(
            "--json: %s has no JSON form; send the file%s as the data of a world.import",
            map->is_baked ? "a mesh" : "an exported world",
            map->is_baked ? " that " YARD_BAKER " writes" : "");
    json_auto_t *body = yard_map_request(map, world);
    char *text = json_dumps(body, JSON_COMPACT | JSON_EMBED | JSON_ENSURE_ASCII);
    if (!text)
        return !yard_complain("the world's name is not UTF-8, or memory ran out");
    /* Printed piece by piece: as JSON values, the largest terrain would take gigabytes. */
    printf("{%s,\"terrain\":[", text);
    free(text);
    const uint8_t *cell = map->terrain;
    for (int32_t y = 0; y < map->height * yard_max(map->floors, 1); y++) {
        for (int32_t x = 0; x < map->width; x++)
            printf("%s%d", x > 0 ? "," : y > 0 ? ",[" : "[", *cell++);
        putchar(']');
    }
    puts("]}");
    return true;
}
