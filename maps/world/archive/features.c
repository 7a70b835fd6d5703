#include "maps/world/archive/features.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FEATURE, NAME_MAP, OVERLAY } record_kind;

enum {
    TEXTS = 4,
    DEEPEST_NAME_MAP = 200, /* far past what hashed ranks ever give */
};

/* The writers return a record's index plus 1. */

static uint32_t put_feature(yard_writer *out, const yard_feature *feature)
{
    uint32_t index;
    if (yard_write_has_record(out, feature->hash, &index))
        return index + 1;
    yard_write_number(out, FEATURE);
#define WRITE(trait) yard_write_number(out, (uint32_t)feature->traits.trait);
    YARD_STORED_TRAITS(WRITE)
    yard_write_number(out, feature->costs != NULL);
    for (int terrain = 0; feature->costs && terrain < YARD_TERRAINS; terrain++)
        yard_write_number(out, feature->costs[terrain]);
    const char *const texts[TEXTS] = {feature->name, feature->only, feature->except, feature->tags};
    for (int i = 0; i < TEXTS; i++) {
        yard_write_number(out, (uint32_t)strlen(texts[i]) + 1);
        yard_write_bytes(out, texts[i], strlen(texts[i]) + 1);
    }
    return yard_write_end_record(out, feature->hash) + 1;
}

static uint32_t put_name_map(yard_writer *out, const yard_name_map *node)
{
    uint32_t index;
    if (!node || yard_write_has_record(out, node->hash, &index))
        return node ? index + 1 : 0;
    uint32_t numbers[] = {NAME_MAP, put_feature(out, node->feature), 0, 0};
    for (int side = 0; side < 2; side++)
        numbers[2 + side] = put_name_map(out, node->sides[side]);
    for (size_t i = 0; i < YARD_COUNT_OF(numbers); i++)
        yard_write_number(out, numbers[i]);
    return yard_write_end_record(out, node->hash) + 1;
}

static uint32_t put_overlay(yard_writer *out, const yard_overlay *node)
{
    uint32_t index;
    if (!node || yard_write_has_record(out, node->hash, &index))
        return node ? index + 1 : 0;
    uint32_t numbers[] = {OVERLAY, 0, 0, (uint32_t)node->masks.count};
    for (int half = 0; half < 2; half++)
        numbers[1 + half] = put_overlay(out, node->halves[half]);
    for (size_t i = 0; i < node->masks.count; i++)
        put_feature(out, node->masks.items[i].feature);
    for (size_t i = 0; i < YARD_COUNT_OF(numbers); i++)
        yard_write_number(out, numbers[i]);
    for (size_t i = 0; i < node->masks.count; i++) {
        const yard_mask *mask = &node->masks.items[i];
        yard_write_number(out, put_feature(out, mask->feature));
        yard_write_number(out, mask->axis);
        for (int y = 0; y < YARD_TILE; y++)
            yard_write_number(out, mask->rows[y]);
    }
    return yard_write_end_record(out, node->hash) + 1;
}

void yard_features_write(yard_writer *out, yard_snapshot *const *snapshots, size_t count)
{
    yard_write_list_start(out);
    for (size_t i = 0; i < count; i++) {
        put_overlay(out, snapshots[i]->layers.overlay);
        for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
            put_name_map(out, snapshots[i]->layers.features[kind]);
    }
    yard_write_list_end(out);
    for (size_t i = 0; i < count; i++) {
        yard_write_number(out, snapshots[i]->layers.grid);
        yard_write_number(out, put_overlay(out, snapshots[i]->layers.overlay));
        for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
            yard_write_number(out, put_name_map(out, snapshots[i]->layers.features[kind]));
    }
}

/* One of the three is a reference. The first record has none, and stands for "none". */
typedef struct {
    const yard_feature *feature;
    yard_name_map *name_map;
    yard_overlay *overlay;
    int depth;
    const char *first_name, *last_name; /* in a name map */
} record;

typedef struct {
    yard_reader *bytes;
    YARD_ARRAY(record) records;
} reader;

/* NULL unless the next number names a record of this kind, or none where that can be. */
static const record *take_record(reader *in, record_kind kind)
{
    uint32_t index;
    if (!yard_read_index(in->bytes, in->records.count, &index))
        return NULL;
    const record *named = &in->records.items[index];
    const void *const parts[] = {named->feature, named->name_map, named->overlay};
    return parts[kind] || (index == 0 && kind != FEATURE) ? named : NULL;
}

static bool take_text(reader *in, const char **text)
{
    uint32_t size = 0;
    *text =
        yard_read_number(in->bytes, &size) ? (const char *)yard_read_bytes(in->bytes, size) : NULL;
    return *text && strnlen(*text, size) + 1 == size;
}

static bool is_near_origin(yard_rect box)
{
    yard_rect largest = {0, 0, YARD_MAX_SIDE + 1, YARD_MAX_SIDE + 1};
    return yard_rect_holds(largest, (yard_cell){box.x, box.y}) &&
           yard_rect_holds(largest, (yard_cell){box.width, box.height});
}

static yard_status take_feature(reader *in, record *read)
{
    uint16_t costs[YARD_TERRAINS];
    yard_feature model = {0};
    uint32_t number = 0;
    /* Once the bytes have run out, every later read fails too. */
#define READ(trait)                                                                                \
    yard_read_number(in->bytes, &number);                                                          \
    model.traits.trait = (__typeof__(model.traits.trait))number;
    YARD_STORED_TRAITS(READ)
    bool ok = yard_read_number(in->bytes, &number);
    model.costs = number ? costs : NULL;
    for (int terrain = 0; ok && model.costs && terrain < YARD_TERRAINS; terrain++) {
        uint32_t cost = 0;
        ok = yard_read_index(in->bytes, YARD_MAX_COST + 1, &cost);
        costs[terrain] = (uint16_t)cost;
    }
    if (!ok || !take_text(in, &model.name) || !take_text(in, &model.only) ||
        !take_text(in, &model.except) || !take_text(in, &model.tags) ||
        !yard_feature_valid(&model) || !is_near_origin(model.traits.box))
        return YARD_ERR_INVALID;
    read->feature = yard_feature_copy(&model, model.traits);
    return read->feature ? YARD_OK : YARD_ERR_NOMEM;
}

static yard_status take_name_map(reader *in, record *read)
{
    const record *own = take_record(in, FEATURE);
    const record *sides[2] = {own ? take_record(in, NAME_MAP) : NULL};
    sides[1] = sides[0] ? take_record(in, NAME_MAP) : NULL;
    if (!sides[1])
        return YARD_ERR_INVALID;
    const yard_feature *feature = own->feature;
    for (int side = 0; side < 2; side++)
        if (sides[side]->name_map &&
            (sides[side]->name_map->feature->traits.kind != feature->traits.kind ||
             (side ? strcmp(feature->name, sides[1]->first_name)
                   : strcmp(sides[0]->last_name, feature->name)) >= 0))
            return YARD_ERR_INVALID;
    read->depth = 1 + yard_max(sides[0]->depth, sides[1]->depth);
    read->first_name = sides[0]->name_map ? sides[0]->first_name : feature->name;
    read->last_name = sides[1]->name_map ? sides[1]->last_name : feature->name;
    if (read->depth > DEEPEST_NAME_MAP)
        return YARD_ERR_INVALID;
    read->name_map = yard_name_map_node(feature, yard_name_map_retain(sides[0]->name_map),
                                        yard_name_map_retain(sides[1]->name_map));
    return read->name_map ? YARD_OK : YARD_ERR_NOMEM;
}

static yard_status take_mask(reader *in, yard_overlay *tile)
{
    const record *owner = take_record(in, FEATURE);
    yard_mask mask = {.feature = owner ? owner->feature : NULL};
    bool ok = mask.feature && mask.feature->traits.kind <= YARD_FENCE &&
              yard_read_index(in->bytes, YARD_DIRECTIONS / 2, &mask.axis);
    for (int y = 0; ok && y < YARD_TILE; y++)
        ok = yard_read_number(in->bytes, &mask.rows[y]);
    if (!ok)
        return YARD_ERR_INVALID;
    if (!YARD_PUSH(tile->masks, mask))
        return YARD_ERR_NOMEM;
    yard_feature_retain(mask.feature);
    return YARD_OK;
}

static yard_status take_overlay(reader *in, record *read)
{
    read->overlay = yard_overlay_create();
    if (!read->overlay)
        return YARD_ERR_NOMEM;
    for (int half = 0; half < 2; half++) {
        const record *below = take_record(in, OVERLAY);
        if (!below || below->depth >= YARD_MAX_LEVELS)
            return YARD_ERR_INVALID;
        read->overlay->halves[half] = yard_overlay_retain(below->overlay);
        read->depth = yard_max(read->depth, below->depth + 1);
    }
    uint32_t count = 0;
    yard_status status = yard_read_number(in->bytes, &count) ? YARD_OK : YARD_ERR_INVALID;
    for (uint32_t i = 0; status == YARD_OK && i < count; i++)
        status = take_mask(in, read->overlay);
    yard_overlay_seal(&read->overlay);
    return status;
}

static bool fits_world(void *world, const yard_feature *feature)
{
    return !yard_feature_misfit(feature, world);
}

static bool take_world(reader *in, yard_layers *world)
{
    uint32_t grid;
    const record *root =
        yard_read_index(in->bytes, YARD_GRIDS, &grid) ? take_record(in, OVERLAY) : NULL;
    if (!root)
        return false;
    world->grid = grid;
    world->overlay = yard_overlay_retain(root->overlay);
    for (uint32_t kind = 0; kind < YARD_FEATURE_KINDS; kind++) {
        root = take_record(in, NAME_MAP);
        if (!root || (root->name_map && root->name_map->feature->traits.kind != kind))
            return false;
        world->features[kind] = yard_name_map_retain(root->name_map);
    }
    return yard_name_map_count(world->features[YARD_LINK]) <= YARD_MAX_LINKS &&
           yard_name_map_each(world->features[YARD_LINK], fits_world, world) &&
           yard_name_map_each(world->features[YARD_PROFILE], fits_world, world);
}

static yard_status take_records(reader *in)
{
    static yard_status (*const takers[])(reader *, record *) = {take_feature, take_name_map,
                                                                take_overlay};
    uint32_t count;
    if (!YARD_PUSH(in->records, (record){0}))
        return YARD_ERR_NOMEM;
    yard_status status = yard_read_number(in->bytes, &count) ? YARD_OK : YARD_ERR_INVALID;
    while (status == YARD_OK && in->records.count <= count) {
        uint32_t kind;
        record read = {0};
        if (!YARD_RESERVE(in->records, in->records.count + 1))
            return YARD_ERR_NOMEM;
        status = yard_read_index(in->bytes, YARD_COUNT_OF(takers), &kind) ? takers[kind](in, &read)
                                                                          : YARD_ERR_INVALID;
        in->records.items[in->records.count++] = read;
    }
    return status;
}

yard_status yard_features_read(yard_reader *in, yard_layers *worlds, size_t count)
{
    reader work = {.bytes = in};
    yard_status status = take_records(&work);
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        status = take_world(&work, &worlds[i]) ? YARD_OK : YARD_ERR_INVALID;
    for (size_t i = 0; i < work.records.count; i++) {
        yard_feature_release(work.records.items[i].feature);
        yard_name_map_release(work.records.items[i].name_map);
        yard_overlay_release(work.records.items[i].overlay);
    }
    free(work.records.items);
    return status;
}
