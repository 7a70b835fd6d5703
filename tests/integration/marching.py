"""Marches from the reply to a `formation` job, as docs/formations.md tells a game to."""

import bisect
import math


def track(reply, orders):
    marks = list(orders["join"])
    for stage in reply["route"][slice(*orders["stages"])]:
        distance = stage["distance"] + orders["behind"] + orders["lag"] * stage["stagger"]
        point = [a + (b - a) * orders["lane"] for a, b in zip(stage["left"], stage["right"])]
        marks.append([distance, *point])
    return marks + orders["leave"]


def look_up(rows, key):
    after = bisect.bisect_right(rows, key, key=lambda row: row[0])
    if after == len(rows):
        return rows[-1][1:]
    low, high = rows[after - 1], rows[after]
    share = (key - low[0]) / (high[0] - low[0])
    return [a + (b - a) * share for a, b in zip(low[1:], high[1:])]


def position(reply, marks, seconds):
    return look_up(marks, *look_up(reply["timetable"], seconds))


def march(job, units, goal, step=0.1, cell_size=1):
    """`units` are agents of `steer`. It yields after each step, until all have arrived."""
    order = {"coordinates": "world"}
    while True:
        [free] = job("nearest", coordinates="world", queries=[{"at": goal}])["results"]
        order["to"] = free.get("cell", goal)
        order["units"] = [
            {
                "at": unit["at"],
                "size": math.ceil(2 * unit["radius"] / cell_size),
                "speed": 0.8 * unit["max_speed"],
            }
            for unit in units
        ]
        plan = job("formation", **order)
        order["facing"] = plan["facing"]
        tracks = [(u, r, track(plan, r)) for u, r in zip(units, plan["results"]) if "slot" in r]
        for unit in units:
            unit.update(to=order["to"], within=unit["radius"])
        clock, end = 0, plan["timetable"][-1][0]
        while clock < end + 5:
            late = [
                math.dist(unit["at"], target(plan, orders, marks, clock)) > 2 * unit["max_speed"]
                for unit, orders, marks in tracks
            ]
            clock += step * max(0.2, 1 - 2 * sum(late) / max(len(late), 1))
            for unit, orders, marks in tracks:
                unit["to"] = target(plan, orders, marks, clock)
                unit["within"] = unit["radius"] if clock >= end else 0
            results = job("steer", coordinates="world", agents=units, time_step=step)["results"]
            if clock >= end and all(result["status"] == "arrived" for result in results):
                return
            for unit, result in zip(units, results):
                unit["velocity"] = result["velocity"]
                moved = [a + v * step for a, v in zip(unit["at"], result["velocity"])]
                unit["at"] = result.get("next", moved)
            yield


def level(reply, orders, seconds):
    [distance] = look_up(reply["timetable"], seconds)
    if "heights" in orders:
        return look_up(orders["heights"], distance)[0]
    return [floor for start, floor in orders["floors"] if start <= distance][-1]


def target(reply, orders, marks, seconds):
    point = position(reply, marks, seconds)
    if len(point) == 3:
        point[1 if reply.get("up") == "y" else 2] = level(reply, orders, seconds)
    return point
