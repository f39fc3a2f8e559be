"""Root motion: runs the clocks of rows, and adds up how far their clips travel and turn meanwhile.

A clip's *path* is the times of its waypoints, followed by x, y, z and the turn about Y of each, with +Y up.
The ground is a complex plane, z + ix, in which a turn is a product.

One clip is followed exactly, over any number of cycles. While weights change, or while clips that turn are
blended, a step is cut into short ones.
"""

from typing import Any

import numpy as np

from sprue.core.arrays import Array, Doubles
from sprue.kernels.blend_space import NO_CELL
from sprue.kernels.clock import (
    ADDITIVE,
    RELEASES,
    SLACK,
    UNUSED,
    advance,
    begin_step,
    clip_time,
    drop_covered,
    has_arrived,
)
from sprue.kernels.jit import helper, kernel
from sprue.kernels.sample import Clips, interval_at
from sprue.kernels.terms import TERM, TERMS_PER_PLAYHEAD, list_terms, track_end

_SHORT_STEP = 1 / 240
"""Clip seconds."""
_GROWTH = 1 / 4096
"""A short step is at least this part of the time that has passed, so that the longest step soon ends."""

Move = tuple[complex, float, float]
"""How far along the ground, how far up, and by how many radians it turns."""


@kernel
def travel(rows: Array, playheads: Array, seconds: float, clip_fields: tuple[Any, ...], out: Doubles) -> None:
    """Advance (n,) `rows`, and write to the (n, 4) `out` the x, y, z and turn of those with root motion."""
    clips, before = Clips(*clip_fields), np.empty(playheads.shape[1])
    terms = np.empty(playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM)
    for i in range(len(rows)):
        row, own = rows[i], playheads[i]
        begin_step(own, clips.cells)
        ground, height, turn, passed, left = 0j, 0.0, 0.0, 0.0, seconds
        while row.root_motion and left > 0:
            count = list_terms(own, clips.tables, clips.cells, True, terms)
            step = _next_step(own, row, _curves(own, terms, count, clips), passed, left, clips)
            for k in range(len(own)):
                before[k] = own[k].position
            advance(own, row, step / 2, clips.cells)
            count = list_terms(own, clips.tables, clips.cells, True, terms)
            advance(own, row, step / 2, clips.cells)
            along, up, turned = _blended_move(own, before, terms, count, clips)
            ground += along * _heading(turn + turned / 2)
            height, turn, passed = height + up, turn + turned, passed + step
            left = seconds - passed if step < left else 0.0
            drop_covered(own)
        if left > 0 and advance(own, row, left, clips.cells):
            drop_covered(own)
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = ground.imag, height, ground.real, turn


@helper
def _curves(playheads: Array, terms: Array, count: int, clips: Clips) -> bool:
    """Whether a clip that turns has only a part of the weight, so that the path is none of the clips' own."""
    turns, is_mixed = False, False
    for k in range(count):
        weight = _carried(terms[k], playheads, clips)
        turns |= weight > 0 and clips.tables[terms[k].clip].turns != 0
        is_mixed |= 0 < weight < 1
    return turns and is_mixed


@helper
def _next_step(playheads: Array, row: Any, curves: bool, passed: float, left: float, clips: Clips) -> float:
    """The seconds over which weights can be taken as constant. No step spans the start or end of a fade."""
    step = left
    for head in playheads:
        rate = head.anim_speed * row.link_speed * row.speed
        if head.track == UNUSED or rate == 0:
            continue
        short = max(_SHORT_STEP / (rate * max(head.speed, 1.0)), passed * _GROWTH)
        step = min(step, short) if curves else step
        if not has_arrived(head):
            step = min(step, short, max((head.fade - head.faded) / rate, short * _GROWTH))
        if head.flags & RELEASES and head.cell == NO_CELL and head.speed > 0:
            past = head.position - clips.tables[head.clip].duration
            if past < -SLACK:
                step = min(step, max(-past / (rate * head.speed), short * _GROWTH))
            elif past + SLACK < head.fade:
                step = min(step, short, max((head.fade - past) / (rate * head.speed), short * _GROWTH))
    return step


@helper
def _blended_move(playheads: Array, before: Doubles, terms: Array, count: int, clips: Clips) -> Move:
    """Blend the moves that the terms have made since their playheads were at `before`, as poses blend."""
    ground, height, turn, first = 0j, 0.0, 0.0, 0
    while first < count:
        end, kept = track_end(terms, first, count), 1.0
        for k in range(first, end):
            kept -= _carried(terms[k], playheads, clips)
        ground, height, turn = ground * kept, height * kept, turn * kept
        for term in terms[first:end]:
            table, weight = clips.tables[term.clip], _carried(term, playheads, clips)
            if weight > 0 and table.waypoints:
                head = playheads[term.playhead]
                start = clip_time(head, before[term.playhead], term.offset, table.duration)
                stop = clip_time(head, head.position, term.offset, table.duration)
                along, up, turned = _move(table, clips.times, start[1], stop[0] - start[0], stop[1])
                ground, height, turn = ground + along * weight, height + up * weight, turn + turned * weight
        first = end
    return ground, height, turn


@helper
def _carried(term: Any, playheads: Array, clips: Clips) -> float:
    """A term's weight on the joint that carries the body. An additive clip does not travel."""
    head, lane = playheads[term.playhead], clips.tables[term.clip].carrier
    return 0.0 if lane < 0 or head.flags & ADDITIVE else term.weight * clips.keys[head.mask + lane]


@helper
def _move(table: Any, paths: Doubles, start: float, cycles: float, stop: float) -> Move:
    """A clip's move from one time to another so many cycles later, as seen half way through its turn."""
    from_ground, from_height, from_turn = _waypoint(table, paths, start)
    ground, height, turn = _waypoint(table, paths, stop)
    if cycles:
        lap, rise, bend = _waypoint(table, paths, table.duration)
        # The laps add up as a geometric series, since each is turned by those before it.
        half = np.sin(bend / 2)
        laps = (
            np.sin(cycles * bend / 2) / half * _heading((cycles - 1) * bend / 2)
            if abs(half) > 1e-9
            else cycles
        )
        ground = lap * laps + ground * _heading(cycles * bend)
        height, turn = height + cycles * rise, turn + cycles * bend
    return (ground - from_ground) * _heading(-(from_turn + turn) / 2), height - from_height, turn - from_turn


@helper
def _waypoint(table: Any, paths: Doubles, time: float) -> Move:
    """The move of the model's origin from the start of a clip to one of its times."""
    key = interval_at(time, table.duration, paths, np.uint64(table.path), table.waypoints - 2)
    earlier, later = paths[table.path + key], paths[table.path + key + 1]
    t = 1.0 if time >= later else (time - earlier) / (later - earlier) if time > earlier else 0.0
    p = paths[table.path + table.waypoints + 4 * key :]
    x, y, z = p[0] + (p[4] - p[0]) * t, p[1] + (p[5] - p[1]) * t, p[2] + (p[6] - p[2]) * t
    turn = p[3] + (p[7] - p[3]) * t
    return complex(z, x) + table.pivot * (1 - _heading(turn)), y, turn


@helper
def _heading(radians: float) -> complex:
    return complex(np.cos(radians), np.sin(radians)) if radians else 1 + 0j
