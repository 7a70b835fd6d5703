#include "service/cli/map_file.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/array.h"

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

bool yard_read_map(const char *file, const yard_call *call, yard_map *map)
{
    yard_map_error error;
    bool ok = yard_map_read(file, flags_of(call), map, &error);
    if (!ok && error.line > 0)
        yard_complain("%s:%zu: %s", error.file, error.line, error.cause);
    else if (!ok)
        yard_complain("%s: %s", error.file, error.cause);
    return ok;
}

static void print_changes(const json_t *changes)
{
    static const char *const verbs[] = {"profile", "area", "link", "fence", "paint"};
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

void yard_print_map_summary(const yard_map *map)
{
    size_t count = (size_t)map->width * (size_t)map->height;
    size_t blocked = map->cells_in_objects;
    for (size_t i = 0; i < count; i++)
        blocked += map->terrain[i] == 0;
    printf("%s map, %s grid", map->format, map->grid ? map->grid : "square");
    if (map->origin.x || map->origin.y)
        printf(" from %d,%d", map->origin.x, map->origin.y);
    printf(", %.1f%% blocked (%zu of %zu cells)\n", 100.0 * (double)blocked / (double)count,
           blocked, count);
    print_changes(map->changes);
    for (size_t i = 0; i < json_array_size(map->notes); i++)
        puts(json_string_value(json_array_get(map->notes, i)));
}

bool yard_print_map_request(const yard_map *map, const char *world)
{
    json_auto_t *body = yard_map_request(map, world);
    char *text = json_dumps(body, JSON_COMPACT | JSON_EMBED | JSON_ENSURE_ASCII);
    if (!text)
        return !yard_complain("the world's name is not UTF-8, or memory ran out");
    /* Printed piece by piece: as JSON values, the largest terrain would take gigabytes. */
    printf("{%s,\"terrain\":[", text);
    free(text);
    const uint8_t *cell = map->terrain;
    for (int32_t y = 0; y < map->height; y++) {
        for (int32_t x = 0; x < map->width; x++)
            printf("%s%d", x > 0 ? "," : y > 0 ? ",[" : "[", *cell++);
        putchar(']');
    }
    puts("]}");
    return true;
}
