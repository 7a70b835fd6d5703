/* The shape of a formation on open ground. */
#include "maps/crowd/formation/formation_internal.h"

/* Its multiples stay evenly spread at any count, so a rank of any width can file through a gap. */
static const double golden_share = 0.6180339887498949;

static int32_t pitch_of(const yard_group *group, size_t member)
{
    return group->members[member].size + group->request->gap;
}

static int32_t width_allowed(const yard_group *group)
{
    if (group->request->width > 0)
        return group->request->width;
    if (group->request->shape != YARD_FORM_BOX)
        return YARD_MAX_FORMATION_WIDTH;
    int32_t area = 0;
    for (size_t i = 0; i < group->count; i++)
        area += pitch_of(group, i) * pitch_of(group, i);
    /* Rounded up to a whole file, so that a box is no deeper than it is wide. */
    double side = ceil(sqrt(area) / group->pitch) * group->pitch;
    return yard_min((int32_t)side, YARD_MAX_FORMATION_WIDTH);
}

/* A rank has one role, and at least one member. */
static size_t rank_length(const yard_group *group, size_t first, size_t rank, int32_t width)
{
    size_t max = group->request->shape == YARD_FORM_WEDGE ? rank + 1 : group->count;
    size_t length = 1;
    for (width -= pitch_of(group, first); length < max && first + length < group->count; length++) {
        width -= pitch_of(group, first + length);
        if (width < 0 || group->members[first + length].role != group->members[first].role)
            break;
    }
    return length;
}

/* The largest stand in the middle, where the route has most room. */
static void lay_rank(yard_group *group, size_t first, size_t length, double front)
{
    double depth = pitch_of(group, first);
    double edge = 0;
    for (size_t i = 0; i < length; i++)
        edge -= pitch_of(group, first + i) / 2.0;
    for (size_t file = 0; file < length; file++) {
        size_t member = first + (2 * file < length ? length - 1 - 2 * file : 2 * file - length);
        double turn = (double)file * golden_share;
        group->places[member] =
            (yard_place){edge + pitch_of(group, member) / 2.0, front + depth / 2,
                         .lag = depth * (turn - floor(turn))};
        edge += pitch_of(group, member);
        group->width = fmax(group->width, 2 * fabs(group->places[member].right));
    }
}

void yard_ranks_lay_out(yard_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        group->pitch += pitch_of(group, i);
    group->pitch /= (double)group->count;
    int32_t width = width_allowed(group);
    double front = -pitch_of(group, 0) / 2.0;
    for (size_t first = 0, rank = 0; first < group->count; rank++) {
        size_t length = rank_length(group, first, rank, width);
        lay_rank(group, first, length, front);
        front += pitch_of(group, first);
        first += length;
    }
    group->depth = group->places[group->count - 1].back;
    for (yard_place *place = group->places; place < group->places + group->count; place++) {
        place->back -= group->depth / 2;
        place->lane = group->width > 0 ? yard_rounded(0.5 + place->right / group->width) : 0.5;
    }
}
