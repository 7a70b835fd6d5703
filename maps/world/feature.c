#include "maps/world/feature.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/array.h"

const yard_feature yard_default_profile = {.traits = {.kind = YARD_PROFILE, .profile.size = 1},
                                           .name = "default",
                                           .only = "",
                                           .except = "",
                                           .tags = ""};

bool yard_feature_valid(const yard_feature *feature)
{
    const yard_traits *traits = &feature->traits;
    for (int terrain = 0; feature->costs && terrain < YARD_TERRAINS; terrain++)
        if (feature->costs[terrain] > YARD_MAX_COST)
            return false;
    return traits->kind < YARD_FEATURE_KINDS && traits->area.cost <= YARD_MAX_COST &&
           traits->area.penalty <= YARD_MAX_COST && traits->link.cost <= YARD_MAX_LINK_COST &&
           traits->link.cost_millionths < 1000000 && traits->area.breach_cost <= YARD_MAX_COST &&
           (!traits->profile.radius_millionths || traits->profile.size == 1) &&
           traits->profile.radius_millionths <= YARD_MAX_UNIT_SIZE * 1000000 / 2 &&
           traits->fence.is_ramp <= (traits->kind == YARD_FENCE && !traits->fence.is_opaque) &&
           traits->area.is_layer <= (traits->kind == YARD_AREA) &&
           traits->profile.diagonal <= YARD_DIAGONAL_NEVER &&
           (traits->profile.size > 0) == (traits->kind == YARD_PROFILE) &&
           traits->profile.size <= YARD_MAX_UNIT_SIZE &&
           traits->profile.wall_margin <= YARD_MAX_WALL_MARGIN;
}

size_t yard_traits_extension(const yard_traits *traits,
                             uint32_t numbers[static YARD_EXTENDED_TRAIT_COUNT])
{
#define EXTENDED(trait) (uint32_t) traits->trait,
    const uint32_t all[] = {YARD_EXTENDED_TRAITS(EXTENDED)};
    _Static_assert(YARD_COUNT_OF(all) == YARD_EXTENDED_TRAIT_COUNT, "count the new trait");
    memcpy(numbers, all, sizeof all);
    size_t count = YARD_EXTENDED_TRAIT_COUNT;
    while (count > 0 && numbers[count - 1] == 0)
        count--;
    return count;
}

const yard_feature *yard_feature_copy(const yard_feature *model, yard_traits traits)
{
    const char *texts[] = {model->only, model->except, model->tags, model->name};
    size_t cost_bytes = model->costs ? YARD_TERRAINS * sizeof *model->costs : 0;
    size_t size = cost_bytes;
    for (size_t i = 0; i < YARD_COUNT_OF(texts); i++) {
        texts[i] = texts[i] ? texts[i] : "";
        size += strlen(texts[i]) + 1;
    }
    yard_feature *copy = malloc(sizeof *copy + size);
    if (!copy)
        return NULL;
    *copy = (yard_feature){.traits = traits, .references = 1};
    char *storage = (char *)(copy + 1);
    if (model->costs)
        copy->costs = memcpy(storage, model->costs, cost_bytes);
    const char **const places[] = {&copy->only, &copy->except, &copy->tags, &copy->name};
    char *next = storage + cost_bytes;
    for (size_t i = 0; i < YARD_COUNT_OF(texts); i++) {
        *places[i] = next;
        next = stpcpy(next, texts[i]) + 1;
    }
#define NUMBER(trait) (uint32_t) traits.trait,
    const uint32_t numbers[] = {YARD_STORED_TRAITS(NUMBER)};
    copy->effect = yard_hash_extend(yard_hash_of(numbers, sizeof numbers), storage,
                                    (size_t)(copy->name - storage));
    uint32_t extension[YARD_EXTENDED_TRAIT_COUNT];
    size_t extended = yard_traits_extension(&traits, extension);
    if (extended > 0)
        copy->effect = yard_hash_extend(copy->effect, extension, extended * sizeof *extension);
    copy->hash = yard_hash_extend(copy->effect, copy->name, strlen(copy->name));
    return copy;
}

const yard_feature *yard_feature_retain(const yard_feature *feature)
{
    atomic_fetch_add_explicit(&((yard_feature *)feature)->references, 1, memory_order_relaxed);
    return feature;
}

void yard_feature_release(const yard_feature *feature)
{
    yard_feature *held = (yard_feature *)feature;
    if (held && atomic_fetch_sub_explicit(&held->references, 1, memory_order_acq_rel) == 1)
        free(held);
}

static const char *next_word(const char *words)
{
    words = strchrnul(words, ' ');
    return words + (*words == ' ');
}

static bool share_a_word(const char *some, const char *others)
{
    for (; *some; some = next_word(some))
        for (const char *other = others; *other; other = next_word(other))
            if (strncmp(some, other, (size_t)(next_word(some) - some)) == 0)
                return true;
    return false;
}

bool yard_feature_acts_on(const yard_feature *feature, const yard_feature *profile)
{
    return !feature->traits.is_off &&
           (!feature->only[0] || share_a_word(feature->only, profile->tags)) &&
           !share_a_word(feature->except, profile->tags);
}
