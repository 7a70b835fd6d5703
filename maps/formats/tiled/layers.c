#include "maps/formats/tiled/layers.h"

#include "maps/formats/tiled/survey.h"

enum { MAX_GROUP_DEPTH = 60, MAX_OFFSET_PIXELS = 1 << 24 };

typedef struct {
    yard_tiled *tiled;
    yard_listing paths; /* of all but image layers */
    json_t *unmatched[YARD_KEYS];
} search;

/* Letter case makes no difference, nor do spaces around a layer's name, which Tiled hides. */
static bool is_named(const char *name, const char *wanted)
{
    const char *start = name + strspn(name, " ");
    size_t length = strlen(wanted);
    return strcasecmp(name, wanted) == 0 || (strncasecmp(start, wanted, length) == 0 &&
                                             !start[length + strspn(start + length, " ")]);
}

/* By name or by path. Of several entries, the last counts. */
static int look_up(search *found, yard_key key, const char *name, const char *path,
                   int default_value)
{
    json_t *entries = found->tiled->in->legend->of[key];
    for (void *at = json_object_iter(entries); at; at = json_object_iter_next(entries, at)) {
        const char *wanted = json_object_iter_key(at);
        if (is_named(name, wanted) || is_named(path, wanted)) {
            default_value = (int)json_integer_value(json_object_iter_value(at));
            json_object_del(found->unmatched[key], wanted);
        }
    }
    return default_value;
}

/* `layer` comes with what its groups hand down. */
static bool add_layer(search *found, yard_layer layer, const char *group_path, int depth)
{
    const yard_reading *in = found->tiled->in;
    const char *type = yard_node_text(layer.node, "type");
    if (strcmp(type, "imagelayer") == 0)
        return true;
    layer.name = yard_node_text(layer.node, "name");
    layer.has_objects = strcmp(type, "objectgroup") == 0;
    layer.offset.x += yard_tiled_number(layer.node, "offsetx", 0);
    layer.offset.y += yard_tiled_number(layer.node, "offsety", 0);
    yard_point cells = yard_affine_apply(found->tiled->space.screen_to_plane, layer.offset);
    if (!(fabs(cells.x) + fabs(cells.y) <= MAX_OFFSET_PIXELS))
        return YARD_REFUSE(in, yard_tiled_line(layer.node),
                           "the offset of layer \"%.80s\" is too large or not a number",
                           layer.name);
    yard_string path = yard_sprintf("%.300s%s%.200s", group_path, depth ? "/" : "", layer.name);
    yard_listing_add(&found->paths, path.text);
    int listed = look_up(found, YARD_KEY_LAYERS, layer.name, path.text, YARD_UNSET);
    if (listed != YARD_UNSET ||
        (is_named(layer.name, "Collision") && layer.terrain != YARD_IGNORED)) {
        layer.is_collision = listed == YARD_UNSET;
        layer.terrain = layer.is_collision ? 0 : listed;
    }
    bool is_group = strcmp(type, "group") == 0;
    if (is_group || layer.has_objects)
        layer.gives_areas =
            look_up(found, YARD_KEY_OBJECTS, layer.name, path.text, layer.gives_areas);
    if (!is_group)
        return yard_got_memory(in, YARD_PUSH(found->tiled->layers, layer));
    if (!yard_got_memory(in, YARD_PUSH(found->tiled->groups, layer)))
        return false;
    layer.group = found->tiled->groups.count;
    if (depth >= MAX_GROUP_DEPTH)
        return YARD_REFUSE(in, 0, "its groups are nested too deeply");
    const json_t *nodes = json_object_get(layer.node, "layers");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(nodes); i++) {
        layer.node = json_array_get(nodes, i);
        ok = add_layer(found, layer, path.text, depth + 1);
    }
    return ok;
}

static bool check_matched(const search *found, yard_key key, const char *kind)
{
    void *first = json_object_iter(found->unmatched[key]);
    return !first ||
           YARD_REFUSE(found->tiled->in, 0, "it has no %s named \"%.80s\"; its layers: %s", kind,
                       json_object_iter_key(first),
                       found->paths.text[0] ? found->paths.text : "none");
}

bool yard_layers_find(yard_tiled *tiled)
{
    search found = {.tiled = tiled};
    found.unmatched[YARD_KEY_LAYERS] = json_copy(tiled->in->legend->of[YARD_KEY_LAYERS]);
    found.unmatched[YARD_KEY_OBJECTS] = json_copy(tiled->in->legend->of[YARD_KEY_OBJECTS]);
    const json_t *nodes = json_object_get(tiled->root, "layers");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(nodes); i++)
        ok =
            add_layer(&found, (yard_layer){json_array_get(nodes, i), .terrain = YARD_UNSET}, "", 0);
    ok = ok && check_matched(&found, YARD_KEY_LAYERS, "layer") &&
         check_matched(&found, YARD_KEY_OBJECTS, "object layer") &&
         yard_survey_check_something_blocks(tiled, &found.paths);
    json_decref(found.unmatched[YARD_KEY_LAYERS]);
    json_decref(found.unmatched[YARD_KEY_OBJECTS]);
    return ok;
}
