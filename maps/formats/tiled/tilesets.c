#include "maps/formats/tiled/tilesets.h"

#include <stdlib.h>
#include <string.h>

#include "maps/formats/tiled/properties.h"

/* `mark` is a key that every document of the kind has. */
static json_t *find_file(yard_tiled *tiled, const char *name, const char *kind, const char *mark)
{
    char *path = yard_source_beside(tiled->in, name);
    yard_reading in = *tiled->in;
    in.path = path;
    json_t *document = path ? json_object_get(tiled->files, path) : NULL;
    if (path && !document && tiled->file_bytes <= YARD_MAX_SOURCE_BYTES) {
        document = yard_source_load(&in, &tiled->file_bytes, yard_tiled_parse);
        if (document &&
            !yard_got_memory(&in, json_object_set_new_nocheck(tiled->files, path, document) == 0))
            document = NULL;
    }
    free(path);
    if (json_object_get(document, mark) && !json_object_get(document, "layers"))
        return document;
    yard_reading_fault(tiled->in, 0, "it needs the %s \"%.200s\"%s: %.800s", kind, name,
                       !document && in.error->line ? yard_sprintf(", line %zu", in.error->line).text
                                                   : "",
                       document ? "that file holds something else" : in.error->cause);
    return NULL;
}

/* Gives it "by_id": its tiles, by the text of their IDs. */
const json_t *yard_tileset_open(yard_tiled *tiled, const yard_tileset *entry)
{
    const char *name = yard_node_text(entry->reference, "source");
    json_t *tileset =
        name[0] ? find_file(tiled, name, "tileset", "tilewidth") : (json_t *)entry->reference;
    if (!tileset || json_object_get(tileset, "by_id"))
        return tileset;
    const json_t *tiles = json_object_get(tileset, "tiles");
    if (json_is_object(tiles) || json_object_get(tileset, "tileproperties")) {
        yard_reading_fault(tiled->in, 0, "a tileset is in the JSON of Tiled 1.1; save it again");
        return NULL;
    }
    json_t *by_id = json_object();
    for (size_t i = 0; i < json_array_size(tiles); i++) {
        json_t *tile = json_array_get(tiles, i);
        json_object_set(by_id, yard_tiled_spell(json_object_get(tile, "id")).text, tile);
    }
    return yard_got_memory(tiled->in, json_object_set_new(tileset, "by_id", by_id) == 0) ? tileset
                                                                                         : NULL;
}

bool yard_tilesets_list(yard_tiled *tiled)
{
    const json_t *references = json_object_get(tiled->root, "tilesets");
    for (size_t i = 0; i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        int64_t first;
        if (!yard_tiled_integer(tiled->in, reference, "firstgid", 1, YARD_GID_TILE, &first) ||
            !yard_got_memory(
                tiled->in, YARD_PUSH(tiled->tilesets, (yard_tileset){(uint32_t)first, reference})))
            return false;
    }
    return true;
}

/* By its name if it is in the map, and else by its file's, with or without the extension. */
static const yard_tileset *tileset_named(const yard_tiled *tiled, const char *name, size_t length,
                                         yard_listing *names)
{
    for (size_t i = 0; i < tiled->tilesets.count; i++) {
        const yard_tileset *entry = &tiled->tilesets.items[i];
        const char *file = basename(yard_node_text(entry->reference, "source"));
        const char *own = file[0] ? file : yard_node_text(entry->reference, "name");
        if (strncmp(own, name, length) == 0 && (!own[length] || own + length == strrchr(file, '.')))
            return entry;
        yard_listing_add(names, own);
    }
    return NULL;
}

/* `key` is a global ID or TILESET:ID. */
static bool resolve_tile(yard_tiled *tiled, const char *key, json_t *terrain)
{
    const char *colon = strrchr(key, ':');
    yard_listing names = {0};
    const yard_tileset *entry =
        colon ? tileset_named(tiled, key, (size_t)(colon - key), &names) : NULL;
    if (colon && !entry)
        return YARD_REFUSE(tiled->in, 0, "tile \"%.80s\" names none of its tilesets: %s", key,
                           names.text);
    int64_t id;
    if (!yard_integer(colon ? colon + 1 : key, colon ? 0 : 1, YARD_GID_TILE, &id))
        return YARD_REFUSE(tiled->in, 0,
                           "expected a tile as TILESET:ID or a global ID, not \"%.80s\"", key);
    id += entry ? entry->first_gid : 0;
    return yard_got_memory(tiled->in,
                           json_object_set(tiled->tile_terrains,
                                           yard_sprintf("%lld", (long long)id).text, terrain) == 0);
}

bool yard_tilesets_resolve_legend(yard_tiled *tiled)
{
    json_t *tiles = tiled->in->legend->of[YARD_KEY_TILES];
    for (void *at = json_object_iter(tiles); at; at = json_object_iter_next(tiles, at))
        if (!resolve_tile(tiled, json_object_iter_key(at), json_object_iter_value(at)))
            return false;
    return true;
}

const json_t *yard_tile_shapes(const json_t *tile)
{
    const json_t *shapes = json_object_get(json_object_get(tile, "objectgroup"), "objects");
    return json_array_size(shapes) > 0 ? shapes : NULL;
}

/* Leaves *properties alone unless the legend needs them. They are cached in the node, as
 * "all_properties". The node may be NULL. */
static bool find_properties(yard_tiled *tiled, const json_t *node, const json_t **properties)
{
    if (!tiled->in->legend->of[YARD_KEY_PROPERTIES] || !json_is_object(node))
        return true;
    *properties = json_object_get(node, "all_properties");
    if (*properties)
        return true;
    json_t *found = yard_properties_of(tiled, &node, 1, YARD_ALL_DEFAULTS);
    *properties = found;
    return found && yard_got_memory(tiled->in, json_object_set_new((json_t *)node, "all_properties",
                                                                   found) == 0);
}

bool yard_tile_find(yard_tiled *tiled, uint32_t gid, bool is_drawn, yard_tile *tile)
{
    gid &= YARD_GID_TILE;
    const json_t *listed = json_object_get(tiled->tile_terrains, yard_sprintf("%u", gid).text);
    *tile = (yard_tile){.terrain = listed ? (int)json_integer_value(listed) : YARD_UNSET,
                        .is_listed = listed};
    if (!is_drawn && !tiled->in->legend->of[YARD_KEY_PROPERTIES] && !yard_tiled_uses_shapes(tiled))
        return true;
    const yard_tileset *entry = NULL;
    for (size_t i = 0; i < tiled->tilesets.count; i++) {
        const yard_tileset *other = &tiled->tilesets.items[i];
        if (other->first_gid <= gid && (!entry || other->first_gid > entry->first_gid))
            entry = other;
    }
    if (!entry)
        return YARD_REFUSE(tiled->in, 0, "tile %u is in none of its tilesets", gid);
    tile->tileset = yard_tileset_open(tiled, entry);
    tile->node = json_object_get(json_object_get(tile->tileset, "by_id"),
                                 yard_sprintf("%u", gid - entry->first_gid).text);
    tile->shapes = yard_tile_shapes(tile->node);
    if (!tile->tileset || !yard_tiled_spend(tiled, 16 + tiled->tilesets.count) ||
        !find_properties(tiled, tile->node, &tile->properties) ||
        !find_properties(tiled, tile->tileset, &tile->tileset_properties))
        return false;
    const yard_scopes scopes = {{tile->properties, tile->tileset_properties},
                                tile->node,
                                yard_node_text(tile->tileset, "name")};
    return yard_properties_apply(tiled, &scopes, YARD_SCOPE_OWN, &tile->terrain) &&
           yard_properties_apply(tiled, &scopes, YARD_SCOPE_TILESET, &tile->terrain);
}

json_t *yard_template_find(yard_tiled *tiled, const char *name)
{
    json_t *document = find_file(tiled, name, "template", "object");
    json_t *object = json_object_get(document, "object");
    const json_t *reference = json_object_get(document, "tileset");
    if (!reference)
        return object;
    /* The template numbers tiles by itself, and reaches the tileset from another folder. */
    const char *file = basename(yard_node_text(reference, "source"));
    const yard_tileset *entry = tileset_named(tiled, file, strlen(file), &(yard_listing){0});
    if (!entry) {
        yard_reading_fault(tiled->in, 0, "template \"%.200s\" uses \"%.200s\", which the map lacks",
                           name, file);
        return NULL;
    }
    double gid = yard_tiled_number(object, "gid", 0) - yard_tiled_number(reference, "firstgid", 1);
    json_object_set_new(object, "gid", json_real(gid + entry->first_gid));
    json_object_del(document, "tileset"); /* so that it is changed only once */
    return object;
}
