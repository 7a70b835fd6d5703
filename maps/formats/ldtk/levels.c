#include "maps/formats/ldtk/levels.h"

#include <stdlib.h>

#include "maps/formats/source.h"

typedef struct {
    const yard_reading *in;
    yard_ldtk_levels *levels;
    json_t *unmatched; /* the legend's levels that have named none so far */
    yard_listing names;
    size_t file_bytes;
} search;

bool yard_ldtk_integer(const yard_reading *in, const json_t *node, const char *key, int32_t min,
                       int32_t *number)
{
    const json_t *value = json_object_get(node, key);
    json_int_t integer = json_integer_value(value);
    *number = (int32_t)integer;
    return ((!value || json_is_integer(value)) && integer >= min &&
            integer <= YARD_LDTK_MAX_PIXEL) ||
           YARD_REFUSE(in, 0, "%s must be a whole number from %d to %d", key, min,
                       YARD_LDTK_MAX_PIXEL);
}

static json_int_t depth_of(const json_t *level)
{
    return json_integer_value(json_object_get(level, "worldDepth"));
}

/* A level must have one of the names, if any are given, and one of the depths likewise. */
static bool is_wanted(search *found, const json_t *level, const char *world, const char *path)
{
    static const char depth_key[] = "depth=";
    json_t *entries = found->in->legend->of[YARD_KEY_LEVELS];
    bool is_asked[2] = {false, false}; /* by name, and by depth */
    bool is_met[2] = {false, false};
    for (void *at = json_object_iter(entries); at; at = json_object_iter_next(entries, at)) {
        const char *wanted = json_object_iter_key(at);
        bool is_depth = strncasecmp(wanted, depth_key, strlen(depth_key)) == 0;
        int64_t depth;
        is_asked[is_depth] = true;
        if (is_depth
                ? yard_integer(wanted + strlen(depth_key), depth_of(level), depth_of(level), &depth)
                : strcasecmp(wanted, yard_node_text(level, "identifier")) == 0 ||
                      strcasecmp(wanted, path) == 0 ||
                      (world[0] && strcasecmp(wanted, world) == 0)) {
            is_met[is_depth] = true;
            json_object_del(found->unmatched, wanted);
        }
    }
    return is_met[0] == is_asked[0] && is_met[1] == is_asked[1];
}

static bool add_if_wanted(search *found, const json_t *world, const char *world_name, json_t *node)
{
    yard_ldtk_level level = {.name = yard_node_text(node, "identifier"), world, node};
    yard_string path =
        yard_sprintf("%.120s%s%.120s", world_name, world_name[0] ? "/" : "", level.name);
    yard_listing_add(&found->names, path.text);
    return !is_wanted(found, node, world_name, path.text) ||
           yard_got_memory(found->in, YARD_PUSH(*found->levels, level));
}

/* The project's own levels come first, and then those of each of its worlds. */
static bool list_wanted(search *found, json_t *root)
{
    if (json_object_get(root, "layerInstances"))
        return add_if_wanted(found, root, "", root);
    const json_t *worlds = json_object_get(root, "worlds");
    for (size_t i = 0; i <= json_array_size(worlds); i++) {
        const json_t *world = i ? json_array_get(worlds, i - 1) : root;
        const char *name = i ? yard_node_text(world, "identifier") : "";
        const json_t *levels = json_object_get(world, "levels");
        for (size_t j = 0; j < json_array_size(levels); j++)
            if (!add_if_wanted(found, world, name, json_array_get(levels, j)))
                return false;
    }
    return true;
}

static bool check_choice(const search *found)
{
    const yard_ldtk_levels *levels = found->levels;
    const char *unmatched = json_object_iter_key(json_object_iter(found->unmatched));
    if (!found->names.text[0])
        return YARD_REFUSE(found->in, 0, "it has no LDtk levels");
    if (unmatched || levels->count == 0)
        return YARD_REFUSE(found->in, 0, "it has no level \"%.80s\"; its levels: %s",
                           unmatched ? unmatched : "of that name and depth", found->names.text);
    const yard_ldtk_level *first = levels->items;
    for (size_t i = 1; i < levels->count; i++) {
        const char *layout = yard_node_text(first->world, "worldLayout");
        if (levels->items[i].world != first->world)
            return YARD_REFUSE(found->in, 0,
                               "its levels are in several worlds; choose with --level WORLD or "
                               "--level WORLD/LEVEL (world file: levels). Its levels: %s",
                               found->names.text);
        /* In the linear layouts, levels have an order but no position. */
        if (strcmp(layout, "Free") != 0 && strcmp(layout, "GridVania") != 0)
            return YARD_REFUSE(found->in, 0,
                               "its levels are not laid out on one plane; choose one with --level "
                               "NAME (world file: levels). Its levels: %s",
                               found->names.text);
        if (depth_of(levels->items[i].node) != depth_of(first->node))
            return YARD_REFUSE(found->in, 0,
                               "its levels are at several depths; choose with --level depth=%lld, "
                               "--level depth=%lld or --level NAME (world file: levels). Its "
                               "levels: %s",
                               depth_of(first->node), depth_of(levels->items[i].node),
                               found->names.text);
    }
    return true;
}

/* Moves the layers of a level's file into its node in the project. */
static bool read_level_file(search *found, json_t *level, const char *name)
{
    char *path = yard_source_beside(found->in, name);
    yard_reading in = *found->in;
    in.path = path;
    json_t *root = path ? yard_source_load(&in, &found->file_bytes, yard_source_parse_json) : NULL;
    json_t *layers = json_object_get(root, "layerInstances");
    /* Tiles are most of a level's file, and are never needed. */
    for (size_t i = 0; i < json_array_size(layers); i++) {
        json_object_del(json_array_get(layers, i), "autoLayerTiles");
        json_object_del(json_array_get(layers, i), "gridTiles");
    }
    bool ok = root && (json_is_array(layers) || YARD_REFUSE(&in, 0, "it is not an LDtk level")) &&
              yard_got_memory(&in, json_object_set(level, "layerInstances", layers) == 0);
    json_decref(root);
    free(path);
    return ok;
}

static bool read_level(search *found, yard_ldtk_level *level)
{
    const yard_reading *in = found->in;
    yard_rect *box = &level->pixels;
    if (!yard_ldtk_integer(in, level->node, "pxWid", 1, &box->width) ||
        !yard_ldtk_integer(in, level->node, "pxHei", 1, &box->height))
        return false;
    if (found->levels->count > 1 &&
        (!yard_ldtk_integer(in, level->node, "worldX", -YARD_LDTK_MAX_PIXEL, &box->x) ||
         !yard_ldtk_integer(in, level->node, "worldY", -YARD_LDTK_MAX_PIXEL, &box->y)))
        return false;
    const char *name = yard_node_text(level->node, "externalRelPath");
    bool ok = json_is_array(json_object_get(level->node, "layerInstances")) ||
              (name[0] ? read_level_file(found, level->node, name)
                       : YARD_REFUSE(in, 0, "level \"%.80s\" has no layerInstances", level->name));
    level->layers = json_object_get(level->node, "layerInstances");
    return ok;
}

bool yard_ldtk_levels_choose(const yard_reading *in, json_t *root, yard_ldtk_levels *levels)
{
    search found = {
        .in = in, .levels = levels, .unmatched = json_copy(in->legend->of[YARD_KEY_LEVELS])};
    bool ok = list_wanted(&found, root) && check_choice(&found);
    json_decref(found.unmatched);
    for (size_t i = 0; ok && i < levels->count; i++)
        ok = read_level(&found, &levels->items[i]);
    return ok;
}
