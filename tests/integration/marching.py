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


def march(job, units, goal, step=0.1):
    """`units` are agents of `steer`. It yields after each step, until all have arrived."""
    order = {"coordinates": "world", "to": goal}
    while True:
        order["units"] = [
            {"at": u["at"], "size": math.ceil(2 * u["radius"]), "speed": 0.8 * u["max_speed"]}
            for u in units
        ]
        plan = job("formation", **order)
        order["facing"] = plan["facing"]
        tracks = [(u, track(plan, r)) for u, r in zip(units, plan["results"]) if "slot" in r]
        for unit in units:
            unit.update(to=goal, within=unit["radius"])
        clock, end = 0, plan["timetable"][-1][0]
        while clock < end + 5:
            late = [
                math.dist(unit["at"], position(plan, marks, clock)) > 2 * unit["max_speed"]
                for unit, marks in tracks
            ]
            clock += step * max(0.2, 1 - 2 * sum(late) / max(len(late), 1))
            for unit, marks in tracks:
                unit.update(to=position(plan, marks, clock), within=unit["radius"] * (clock >= end))
            results = job("steer", coordinates="world", agents=units, time_step=step)["results"]
            if clock >= end and all(result["status"] == "arrived" for result in results):
                return
            for unit, result in zip(units, results):
                unit["velocity"] = result["velocity"]
                unit["at"] = [a + v * step for a, v in zip(unit["at"], result["velocity"])]
            yield


def level(reply, orders, seconds):
    [distance] = look_up(reply["timetable"], seconds)
    if "heights" in orders:
        return look_up(orders["heights"], distance)[0]
    return [floor for start, floor in orders["floors"] if start <= distance][-1]
