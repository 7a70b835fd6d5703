#include "maps/formats/map.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/floors.h"
#include "maps/formats/baker.h"
#include "maps/formats/readers.h"
#include "maps/formats/stack.h"
#include "maps/formats/world_file.h"

static bool keep_exported(const yard_reading *in, const yard_source *source)
{
    return yard_reading_keep_exported(in, source->text, source->size);
}

static const struct {
    const char *name;
    bool (*read)(const yard_reading *in, const yard_source *source);
} formats[] = {
    [YARD_MOVINGAI] = {"Moving AI", yard_movingai_read},
    [YARD_ASCII] = {"plain text", yard_ascii_read},
    [YARD_CSV] = {"CSV", yard_csv_read},
    [YARD_PNG] = {"PNG", yard_png_read},
    [YARD_TILED] = {"Tiled", yard_tiled_read},
    [YARD_LDTK] = {"LDtk", yard_ldtk_read},
    [YARD_MESH] = {"mesh", yard_baker_read},
    [YARD_EXPORTED] = {"exported", keep_exported},
};

/* The list ends with NULL. It ignores letter case. */
static bool begins_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncasecmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

static bool has_line_start(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ||
           strstr(text, yard_sprintf("\n%s", start).text);
}

/* The last line is the one to judge by, as the first may be a header. */
static bool ends_with_separated_numbers(const yard_source *source)
{
    const char *end = source->text + source->size;
    while (end > source->text && strchr(" \t\n,;\"", end[-1]))
        end--;
    bool has_digit = false;
    bool has_separator = false;
    for (; end > source->text && end[-1] != '\n'; end--) {
        if (!strchr("0123456789eE+-.\" \t,;|", end[-1]))
            return false;
        has_digit = has_digit || strchr("0123456789", end[-1]);
        has_separator = has_separator || strchr(" \t,;|", end[-1]);
    }
    return has_digit && has_separator;
}

/* By content. The name and the legend decide only where the content has no mark. */
static yard_format format_of(const yard_reading *in, const yard_source *source)
{
    if (source->is_png)
        return YARD_PNG;
    if (source->is_exported)
        return YARD_EXPORTED;
    if (source->is_glb)
        return YARD_MESH;
    const char *text = source->text + strspn(source->text, " \t\n");
    if (begins_with_any(text, YARD_ANY_OF("<?xml", "<!", "<map", "<tileset", "<template")))
        return YARD_TILED;
    if (begins_with_any(text,
                        YARD_ANY_OF("type ", "type\t", "height ", "height\t", "width ", "width\t")))
        return YARD_MOVINGAI;
    if (yard_has_extension(in->path, YARD_ANY_OF("yaml", "yml")) || has_line_start(text, "map:") ||
        has_line_start(text, "floors:"))
        return YARD_WORLD_FILE;
    if (yard_is_mesh(in->path, source))
        return YARD_MESH;
    bool is_json = text[0] == '{' && text[1 + strspn(text + 1, " \t\n")] == '"';
    if ((is_json && strstr(text, "\"layerInstances\":")) ||
        yard_has_extension(in->path, YARD_ANY_OF("ldtk", "ldtkl")))
        return YARD_LDTK;
    if (is_json || yard_has_extension(in->path, YARD_ANY_OF("tmx", "tmj", "json")))
        return YARD_TILED;
    if (yard_has_extension(in->path, YARD_ANY_OF("png")))
        return YARD_PNG;
    if (in->legend->of[YARD_KEY_CHARACTERS])
        return YARD_ASCII;
    return in->legend->of[YARD_KEY_VALUES] ||
                   yard_has_extension(in->path, YARD_ANY_OF("csv", "tsv")) ||
                   ends_with_separated_numbers(source)
               ? YARD_CSV
               : YARD_ASCII;
}

static bool read_format(const yard_reading *in, const yard_source *source, yard_format format)
{
    const char *grid = yard_legend_grid(in->legend);
    in->map->grid = grid && strcmp(grid, "square") != 0 ? grid : NULL;
    in->map->format = formats[format].name;
    in->map->frame = YARD_UNIT_FRAME;
    if (!yard_legend_check_format(in, format) || !formats[format].read(in, source))
        return false;
    in->map->frame = yard_legend_frame(in->legend, in->map->frame);
    return true;
}

static bool place(const yard_reading *in, const yard_named_map *named, yard_format format,
                  yard_map *map)
{
    if (!named->has_origin)
        return true;
    map->origin = named->origin;
    return (format != YARD_TILED && !map->exported) ||
           YARD_REFUSE(in, 0, "origin does not apply to %s, which has its own",
                       format == YARD_TILED  ? "a Tiled map"
                       : format == YARD_MESH ? "a mesh"
                                             : "an exported world");
}

/* Opens the map that a world file names, for `own`. Free the source either way. */
static bool open_named(const yard_reading *in, const yard_named_map *named, const yard_reading *own,
                       yard_source *source, yard_format *format)
{
    if (!yard_source_read_regular(own, source))
        return false;
    *format = format_of(own, source);
    return *format != YARD_WORLD_FILE ||
           YARD_REFUSE(in, named->line, "map: %.200s is a world file; name a map", named->path);
}

static bool read_only_map(const yard_reading *in, const yard_named_map *named)
{
    yard_reading own = {named->path, in->legend, in->map, in->error, .has_world_file = true};
    yard_source source;
    yard_format format;
    bool ok = open_named(in, named, &own, &source, &format) && read_format(&own, &source, format) &&
              place(in, named, format, in->map);
    free(source.text);
    return ok;
}

/* Its legend is the keys at the top of the file, then its own, then the flags. Of the first and the
 * last it takes only those that apply to its format. */
static bool read_floor(const yard_reading *in, const yard_world_file *world, size_t floor,
                       yard_map_flags flags, yard_map *map, yard_format *format)
{
    const yard_named_map *named = &world->floors.items[floor];
    yard_legend legend = {0};
    yard_reading own = {named->path, &legend, map, in->error, .has_world_file = true};
    yard_source source = {0};
    /* Keys that are meant for other floors must not decide this one's format. */
    bool ok =
        yard_legend_overlay(&own, &named->legend) && open_named(in, named, &own, &source, format);
    if (ok && (*format == YARD_MESH || *format == YARD_EXPORTED))
        ok = YARD_REFUSE(in, named->line, "floors: %.200s has floors of its own; name it with map",
                         named->path);
    map->format = ok ? formats[*format].name : NULL;
    ok = ok && yard_legend_check_format(&own, *format);
    yard_legend_clear(&legend);
    ok = ok && yard_legend_overlay(&own, in->legend) && yard_legend_overlay(&own, &named->legend) &&
         yard_legend_set_flags(&own, flags);
    if (ok)
        yard_legend_keep(&legend, 1U << *format, true);
    ok = ok && read_format(&own, &source, *format) &&
         place(in, named->has_origin ? named : &world->top, *format, map);
    free(source.text);
    yard_legend_clear(&legend);
    return ok;
}

static bool read_floors(const yard_reading *in, const yard_world_file *world, yard_map_flags flags)
{
    yard_map maps[YARD_MAX_FLOORS] = {0};
    unsigned seen = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < world->floors.count; i++) {
        yard_format format = YARD_WORLD_FILE;
        ok = read_floor(in, world, i, flags, &maps[i], &format) &&
             yard_stack_check(in, world->floors.items[i].line, maps, i + 1);
        seen |= 1U << format;
    }
    ok = ok && yard_stack_join(in, maps, world->floors.count);
    for (size_t i = 0; i < world->floors.count; i++)
        yard_map_free(&maps[i]);
    yard_legend_keep(in->legend, seen, false);
    return ok && yard_legend_check_format(in, YARD_WORLD_FILE);
}

/* The flags are set again, to beat the file's keys. */
static bool read_world(const yard_reading *in, const yard_source *text, yard_map_flags flags)
{
    yard_world_file world;
    bool ok = yard_world_file_read(in, text, &world) && yard_legend_set_flags(in, flags) &&
              (world.top.path ? read_only_map(in, &world.top) : read_floors(in, &world, flags));
    for (size_t i = 0; ok && i < json_array_size(world.changes); i++)
        ok = yard_reading_add_change(in, json_incref(json_array_get(world.changes, i)));
    yard_world_file_clear(&world);
    return ok;
}

/* Reads `bytes` if there is no path. */
static bool read_any(const char *path, const void *bytes, size_t size, yard_map_flags flags,
                     yard_map *map, yard_map_error *error)
{
    *map = (yard_map){0};
    *error = (yard_map_error){0};
    yard_legend legend = {0};
    const yard_reading in = {.path = path, .legend = &legend, .map = map, .error = error};
    yard_source source = {0};
    bool ok = yard_legend_set_flags(&in, flags) &&
              (path ? yard_source_read(&in, &source) : yard_source_copy(&in, bytes, size, &source));
    if (ok) {
        yard_format format = format_of(&in, &source);
        ok = format == YARD_WORLD_FILE ? read_world(&in, &source, flags)
                                       : read_format(&in, &source, format);
    }
    free(source.text);
    yard_legend_clear(&legend);
    if (!ok)
        yard_map_free(map);
    return ok;
}

bool yard_map_read(const char *path, yard_map_flags flags, yard_map *map, yard_map_error *error)
{
    return read_any(path, NULL, 0, flags, map, error);
}

bool yard_map_parse(const void *bytes, size_t size, yard_map_flags flags, yard_map *map,
                    yard_map_error *error)
{
    return read_any(NULL, bytes, size, flags, map, error);
}

bool yard_map_flags_check(yard_map_flags flags, yard_map_error *error)
{
    yard_legend legend = {0};
    bool ok = yard_legend_set_flags(&(yard_reading){.legend = &legend, .error = error}, flags);
    yard_legend_clear(&legend);
    return ok;
}

/* Defaults are left out, so that a worker of feature level 1 can read a request with no frame. */
static bool add_frame(json_t *body, yard_frame frame)
{
    yard_point at = frame.offset;
    return (frame.cell_size == 1 ||
            json_object_set_new(body, "cell_size", json_real(frame.cell_size)) == 0) &&
           ((at.x == 0 && at.y == 0) ||
            json_object_set_new(body, "offset", json_pack("[ff]", at.x, at.y)) == 0);
}

json_t *yard_map_request(const yard_map *map, const char *world)
{
    if (map->exported)
        return json_pack("{s:s,s:s,s:O*}", "op", "world.import", "world", world, "changes",
                         map->changes);
    json_t *body =
        json_pack("{s:s,s:s,s:i,s:i,s:s*,s:O*}", "op", "world.create", "world", world, "width",
                  map->width, "height", map->height, "grid", map->grid, "changes", map->changes);
    if (!add_frame(body, map->frame) ||
        (map->floors > 1 && json_object_set_new(body, "floors", json_integer(map->floors)) != 0) ||
        ((map->origin.x || map->origin.y) &&
         json_object_set_new(body, "origin", json_pack("[ii]", map->origin.x, map->origin.y)) !=
             0)) {
        json_decref(body);
        return NULL;
    }
    return body;
}

void yard_map_free(yard_map *map)
{
    free(map->terrain);
    free(map->exported);
    json_decref(map->changes);
    json_decref(map->notes);
    *map = (yard_map){0};
}
