#include "maps/formats/map.h"

#include <stdlib.h>
#include <string.h>

#include "maps/formats/readers.h"
#include "maps/formats/world_file.h"

static bool keep_exported(const yard_reading *in, const yard_source *source)
{
    in->map->exported = malloc(source->size);
    if (!yard_got_memory(in, in->map->exported))
        return false;
    memcpy(in->map->exported, source->text, source->size);
    in->map->exported_size = source->size;
    return true;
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
    [YARD_EXPORTED] = {"exported", keep_exported},
};

/* Both take a list that ends with NULL, and ignore letter case. */
static bool begins_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncasecmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

static bool has_extension(const char *path, const char *const *extensions)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    while (dot && *extensions && strcasecmp(dot + 1, *extensions) != 0)
        extensions++;
    return dot && *extensions;
}

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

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
    const char *text = source->text + strspn(source->text, " \t\n");
    if (begins_with_any(text, ANY_OF("<?xml", "<!", "<map", "<tileset", "<template")))
        return YARD_TILED;
    if (begins_with_any(text,
                        ANY_OF("type ", "type\t", "height ", "height\t", "width ", "width\t")))
        return YARD_MOVINGAI;
    if (has_extension(in->path, ANY_OF("yaml", "yml")) || strncmp(text, "map:", 4) == 0 ||
        strstr(text, "\nmap:"))
        return YARD_WORLD_FILE;
    bool is_json = text[0] == '{' && text[1 + strspn(text + 1, " \t\n")] == '"';
    if ((is_json && strstr(text, "\"layerInstances\":")) ||
        has_extension(in->path, ANY_OF("ldtk", "ldtkl")))
        return YARD_LDTK;
    if (is_json || has_extension(in->path, ANY_OF("tmx", "tmj", "json")))
        return YARD_TILED;
    if (has_extension(in->path, ANY_OF("png")))
        return YARD_PNG;
    if (in->legend->of[YARD_KEY_CHARACTERS])
        return YARD_ASCII;
    return in->legend->of[YARD_KEY_VALUES] || has_extension(in->path, ANY_OF("csv", "tsv")) ||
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

/* Reads the map that a world file names. The flags are set again, to beat the file's keys. */
static bool read_world(const yard_reading *in, const yard_source *text, yard_map_flags flags)
{
    yard_world_file world;
    bool ok = yard_world_file_read(in, text, &world) && yard_legend_set_flags(in, flags);
    yard_reading named = {world.map_path, in->legend, in->map, in->error, .has_world_file = true};
    yard_source source = {0};
    ok = ok && yard_source_read_regular(&named, &source);
    yard_format format = ok ? format_of(&named, &source) : YARD_WORLD_FILE;
    if (ok && format == YARD_WORLD_FILE)
        ok = YARD_REFUSE(in, world.map_line, "map: %.200s is a world file; name a map", named.path);
    ok = ok && read_format(&named, &source, format);
    if (ok && world.has_origin && (format == YARD_TILED || format == YARD_EXPORTED))
        ok = YARD_REFUSE(in, 0, "origin does not apply to %s, which has its own",
                         format == YARD_TILED ? "a Tiled map" : "an exported world");
    if (world.has_origin)
        in->map->origin = world.origin;
    for (size_t i = 0; ok && i < json_array_size(world.changes); i++)
        ok = yard_reading_add_change(in, json_incref(json_array_get(world.changes, i)));
    free(source.text);
    free(world.map_path);
    json_decref(world.changes);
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
