/* How a game reads a march, whether the engine made it or the client has it from a reply. Each call
 * accepts NULL, and is as pathyard_march's of the same name in <pathyard/engine.h>. */
#pragma once
#include "maps/base/frame.h"
#include "maps/base/march.h"
#include <pathyard/types.h>

struct pathyard_march {
    yard_formation formation;
    yard_frame frame; /* from the formation's points to the caller's */
    bool is_z_up;     /* if it has heights */
};

typedef struct pathyard_march yard_march;

static inline bool yard_march_has_slot(const yard_march *march, size_t unit)
{
    return march && unit < march->formation.unit_count &&
           march->formation.orders[unit].status == YARD_ANSWER_OK;
}

static inline double yard_march_seconds(const yard_march *march)
{
    const size_t rows = march ? march->formation.time_count : 0;
    return rows ? march->formation.timetable[rows - 1].seconds : 0;
}

static inline pathyard_point yard_march_point_out(const yard_march *march, yard_point point)
{
    point = yard_frame_from_plane(march->frame, point);
    return (pathyard_point){point.x, point.y};
}

static inline pathyard_point yard_march_position(const yard_march *march, size_t unit,
                                                 double seconds)
{
    if (!yard_march_has_slot(march, unit) || isnan(seconds))
        return (pathyard_point){NAN, NAN};
    const double distance = yard_formation_distance(&march->formation, seconds);
    return yard_march_point_out(march, yard_formation_position(&march->formation, unit, distance));
}

static inline double yard_march_level(const yard_march *march, size_t unit, double seconds)
{
    return yard_formation_level_at(&march->formation, unit,
                                   yard_formation_distance(&march->formation, seconds));
}

static inline int32_t yard_march_floor(const yard_march *march, size_t unit, double seconds)
{
    return yard_march_has_slot(march, unit) && !march->formation.has_heights && !isnan(seconds)
               ? (int32_t)yard_march_level(march, unit, seconds)
               : -1;
}

static inline pathyard_point_3d yard_march_position_3d(const yard_march *march, size_t unit,
                                                       double seconds)
{
    const pathyard_point point = yard_march_position(march, unit, seconds);
    if (!march || isnan(point.x) || !march->formation.has_heights)
        return (pathyard_point_3d){NAN, NAN, NAN};
    const double height = yard_march_level(march, unit, seconds);
    return march->is_z_up ? (pathyard_point_3d){point.x, point.y, height}
                          : (pathyard_point_3d){point.x, height, point.y};
}

static inline double yard_march_clock_rate(const yard_march *march, double seconds,
                                           const pathyard_agent *agents)
{
    const yard_formation *formation = &march->formation;
    const double distance = yard_formation_distance(formation, seconds);
    size_t marching = 0;
    size_t late = 0;
    for (size_t i = 0; i < formation->unit_count; i++) {
        const yard_point at = {agents[i].at.x, agents[i].at.y};
        marching += yard_march_has_slot(march, i);
        late +=
            yard_formation_is_late(formation, i, distance, yard_frame_to_plane(march->frame, at));
    }
    return yard_formation_clock_rate(late, marching);
}

static inline double yard_march_lead(const yard_march *march, double seconds, double time_step,
                                     pathyard_agent *agents)
{
    if (!march || !agents)
        return seconds;
    seconds += time_step * yard_march_clock_rate(march, seconds, agents);
    for (size_t i = 0; i < march->formation.unit_count; i++) {
        const bool has_slot = yard_march_has_slot(march, i);
        if (!has_slot && isnan(march->formation.goal.x))
            continue; /* workers of 0.1 give no goal */
        agents[i].aim = has_slot ? yard_march_position(march, i, seconds)
                                 : yard_march_point_out(march, march->formation.goal);
        agents[i].has_target = true;
        agents[i].within =
            has_slot && seconds < yard_march_seconds(march) ? PATHYARD_ZERO : PATHYARD_DEFAULT;
    }
    return seconds;
}
