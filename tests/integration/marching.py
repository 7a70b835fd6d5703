"""Marches from the reply to a `formation` job, as docs/formations.md tells a game to."""

import bisect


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


def level(reply, orders, seconds):
    [distance] = look_up(reply["timetable"], seconds)
    if "heights" in orders:
        return look_up(orders["heights"], distance)[0]
    return [floor for start, floor in orders["floors"] if start <= distance][-1]
