"""Poster art for the lab's works, drawn as SVG from the work's number."""

import math
import random
import textwrap
from collections.abc import Callable, Iterator
from html import escape
from typing import NamedTuple

from sniffarr.lab.works import LabWork

_WIDTH, _HEIGHT = 400, 600


class _Palette(NamedTuple):
    sky: str
    horizon: str
    light: str
    shade: str
    night: str


_PALETTES = tuple(
    _Palette(*(f"#{colour}" for colour in line.split()))
    for line in (
        "1b1145 ff7b54 ffe7a8 6b2160 150a26",
        "03203c 27b3b0 e6fff4 0b5a72 02121f",
        "3d0b14 f2542d ffd99a 8a1c22 170507",
        "0d2818 a7c957 f7f4d0 2d6a4f 07150d",
        "10132e 5f7adb f2f0ff 2c3577 090a1a",
        "f6d186 ef8354 fffaf0 a8432f 2b1210",
        "240046 ff4d9d 9bf6ff 6a1b9a 10001f",
        "8ecae6 fdf0d5 fb8500 2a6f97 04202f",
        "14171a 7d8b95 ff4d4d 36424b 08090b",
        "2e1f0f e0a030 fff3cf 7a4e15 150d05",
        "123c4a f4a698 fff1e6 3d6b73 0a1c22",
        "40265c f7b2d9 fffbe0 7d4f9e 190e26",
    )
)
_Scene = Callable[[random.Random, _Palette], Iterator[str]]


def _stars(rng: random.Random, colours: _Palette, floor: int = 330) -> Iterator[str]:
    for _ in range(70):
        place = f'cx="{rng.randrange(_WIDTH)}" cy="{rng.randrange(floor)}" r="{rng.uniform(0.4, 1.4):.1f}"'
        yield f'<circle {place} fill="{colours.light}" opacity="{rng.uniform(0.2, 0.9):.1f}"/>'


def _sun(colours: _Palette, x: float, y: float, radius: float) -> Iterator[str]:
    yield f'<circle cx="{x}" cy="{y}" r="{radius * 3}" fill="url(#glow)"/>'
    yield f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colours.light}"/>'


def _land(points: list[tuple[float, float]], fill: str, opacity: float = 1) -> str:
    outline = " ".join(f"{x:.0f},{y:.1f}" for x, y in [*points, (_WIDTH, _HEIGHT), (0, _HEIGHT)])
    return f'<polygon points="{outline}" fill="{fill}" opacity="{opacity}"/>'


def _layers(colours: _Palette) -> Iterator[tuple[int, str, float]]:
    """Depth, colour and opacity, from the far distance to the foreground."""
    for depth, look in enumerate(((colours.shade, 0.45), (colours.shade, 0.85), (colours.night, 0.7))):
        yield depth, *look
    yield 3, colours.night, 1


def _mountains(rng: random.Random, colours: _Palette) -> Iterator[str]:
    yield from _stars(rng, colours, 180)
    yield from _sun(colours, rng.randint(110, 290), rng.randint(150, 220), rng.randint(42, 72))
    for depth, fill, opacity in _layers(colours):
        peak, base = rng.randint(0, _WIDTH), 215 + depth * 55
        ridge = [(x, base + abs(x - peak) * 0.42 + rng.uniform(-17, 17)) for x in range(0, _WIDTH + 1, 25)]
        yield _land([(float(x), y) for x, y in ridge], fill, opacity)


def _sea(rng: random.Random, colours: _Palette) -> Iterator[str]:
    x, boat = rng.randint(140, 260), rng.choice((70, 290))
    yield from _sun(colours, x, rng.randint(220, 300), rng.randint(60, 90))
    yield f'<rect y="320" width="{_WIDTH}" height="280" fill="{colours.shade}"/>'
    for y in range(326, 470, 9):
        half = rng.uniform(0.4, 1) * (490 - y) / 2
        yield f'<rect x="{x - half:.0f}" y="{y}" width="{2 * half:.0f}" height="2.5" fill="{colours.light}"/>'
    sails = "m-14 4h76l-12 14h-52zm38-4v-112l-36 112zm5 0v-92q34 44 30 92z"
    yield f'<path d="M{boat} 345{sails}" fill="{colours.night}"/>'


def _city(rng: random.Random, colours: _Palette) -> Iterator[str]:
    yield from _sun(colours, rng.randint(90, 310), rng.randint(110, 170), rng.randint(30, 60))
    for depth, fill, opacity in _layers(colours):
        x = -rng.randrange(20)
        while x < _WIDTH:
            width, top = rng.randint(26, 54), 150 + depth * 55 + rng.randrange(110)
            yield f'<path d="M{x} {top}h{width}V{_HEIGHT}H{x}z" fill="{fill}" opacity="{opacity}"/>'
            for _ in range(depth * depth):
                window = f"M{x + rng.randrange(5, width - 6, 8)} {top + rng.randrange(8, 110, 12)}h3v5h-3z"
                yield f'<path d="{window}" fill="{colours.light}" opacity=".8"/>'
            x += width + rng.randrange(6)


def _planet(rng: random.Random, colours: _Palette) -> Iterator[str]:
    yield f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="{colours.night}" opacity=".88"/>'
    yield from _stars(rng, colours, _HEIGHT)
    x, y, radius = rng.randint(160, 240), rng.randint(200, 250), rng.randint(85, 120)
    ring = f'fill="none" stroke="{colours.light}" transform="rotate({rng.randint(-35, 25)} {x} {y})"'
    arcs = [(radius * scale, width) for scale, width in ((1.45, 7), (1.65, 2.5), (1.8, 1))]
    yield f'<circle cx="{x}" cy="{y}" r="{radius * 2.2}" fill="url(#glow)"/>'
    for half in (1, 0):
        for reach, width in arcs:
            arc = f"M{x - reach:.0f} {y}a{reach:.0f} {reach / 4.5:.0f} 0 0 {half} {2 * reach:.0f} 0"
            yield f'<path d="{arc}" stroke-width="{width}" opacity=".75" {ring}/>'
        if half:
            yield f'<circle cx="{x}" cy="{y}" r="{radius}" fill="url(#globe)"/>'


def _forest(rng: random.Random, colours: _Palette) -> Iterator[str]:
    yield from _stars(rng, colours, 200)
    yield from _sun(colours, rng.randint(130, 270), rng.randint(160, 220), rng.randint(55, 85))
    for depth, fill, opacity in _layers(colours):
        ground, trees = 350 + depth * 40, []
        for x in range(-10, _WIDTH + 30, 20 + depth * 14):
            height = rng.randint(50, 90) + depth * abs(x - _WIDTH // 2) * 0.36
            for tier in (0.0, 0.22, 0.44):
                top, half = ground - height * (1 - tier), height * (0.1 + tier / 4)
                trees.append(f"M{x} {top:.0f}l{half:.0f} {height * (0.4 + tier / 2):.0f}h{-2 * half:.0f}z")
        yield f'<path d="{"".join(trees)}M0 {ground}H{_WIDTH}V{_HEIGHT}H0z" fill="{fill}" opacity="{opacity}"/>'


def _dunes(rng: random.Random, colours: _Palette) -> Iterator[str]:
    x, y = rng.randint(120, 280), rng.randint(230, 280)
    for ray in range(0, 360, 20):
        beam = f'd="M{x} {y}l-55-620h110z" transform="rotate({ray} {x} {y})"'
        yield f'<path {beam} fill="{colours.light}" opacity=".1"/>'
    yield from _sun(colours, x, y, rng.randint(45, 70))
    for depth, fill, opacity in _layers(colours):
        phase, base = rng.uniform(0, math.tau), 305 + depth * 42
        crest = [(float(x), base + 22 * math.sin(x / 75 + phase)) for x in range(0, _WIDTH + 1, 8)]
        yield _land(crest, fill, opacity)


def _doorway(rng: random.Random, colours: _Palette) -> Iterator[str]:
    x, round_top = rng.randint(160, 240), rng.random() < 0.6
    yield f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="{colours.night}"/>'
    for half in range(250, 30, -30):
        frame = f'x="{x - half}" y="{300 - half * 1.5}" width="{2 * half}" height="700"'
        yield f'<rect {frame} rx="{half * round_top}" fill="{colours.horizon}" opacity=".17"/>'
    yield f'<rect x="{x - 32}" y="255" width="64" height="200" rx="{32 * round_top}" fill="{colours.light}"/>'
    yield f'<rect y="390" width="{_WIDTH}" height="210" fill="{colours.night}"/>'
    yield f'<path d="M{x - 32} 390h64l150 210h-364z" fill="{colours.horizon}" opacity=".55"/>'
    figure = f"M{x} 322a7 7 0 1 1-.1 0m-9 17q9-5 18 0l5 32h-7l-1 20h-4l-2-18-2 18h-4l-1-20h-7z"
    yield f'<path d="{figure}" fill="{colours.night}"/>'


_SCENES: dict[_Scene, str] = {
    _planet: "alien orbit station universe comet field meridian outpost starlight starfall aurora eclipse",
    _sea: "harbour tide tidewater undertow ferry submarines lighthouse sapphire coast rivers lake horizon",
    _city: "neon street district skyline bridge protocol ministry static almanac iron express switchboard",
    _forest: "orchard moth fern green badger acre wintering foxglove moons thistles nightjar waltz",
    _mountains: "avalanche winter polar permafrost granite canyon cartographer kestrel kite signal",
    _doorway: "rooms ghost ward midnight hour thief ledger never semaphore arithmetic",
}
_LETTERING = (
    'font-family="Georgia,\'DejaVu Serif\',serif" font-weight="700"',
    'font-family="\'Helvetica Neue\',Arial,sans-serif" font-weight="800"',
    'font-family="Futura,\'Century Gothic\',sans-serif" font-weight="300" letter-spacing="3"',
)


def _lettering(rng: random.Random, work: LabWork, title: str, colours: _Palette) -> Iterator[str]:
    lines = textwrap.wrap(title.upper(), 13, break_long_words=False) or [""]
    size = min(58, 400 / max(1, *map(len, lines)), 130 / len(lines))
    yield f'<g text-anchor="middle" fill="#fff" {rng.choice(_LETTERING)}>'
    for above, line in enumerate(reversed(lines)):
        yield f'<text x="200" y="{535 - above * size * 1.1:.0f}" font-size="{size:.0f}">{escape(line)}</text>'
    small = f'font-size="13" letter-spacing="7" fill="{colours.horizon}"'
    yield f'<text x="203" y="570" {small}>{work.year}</text></g>'


def poster(work: LabWork, title: str) -> str:
    rng = random.Random(work.name)
    colours = _PALETTES[work.tmdb_id * 5 % len(_PALETTES)]
    words = set(work.title.lower().replace("'s", "").split())
    scene = next((scene for scene, cues in _SCENES.items() if words & set(cues.split())), _dunes)
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}"><defs>
<linearGradient id="sky" x2="0" y2=".62"><stop stop-color="{colours.sky}"/>
<stop offset="1" stop-color="{colours.horizon}"/></linearGradient>
<radialGradient id="glow"><stop stop-color="{colours.light}" stop-opacity=".6"/>
<stop offset="1" stop-color="{colours.horizon}" stop-opacity="0"/></radialGradient>
<radialGradient id="globe" cx=".3" cy=".25" r=".85"><stop stop-color="{colours.light}"/>
<stop offset=".4" stop-color="{colours.horizon}"/><stop offset="1" stop-color="{colours.night}"/>
</radialGradient><linearGradient id="foot" x2="0" y2="1">
<stop offset=".6" stop-color="{colours.night}" stop-opacity="0"/>
<stop offset=".86" stop-color="{colours.night}" stop-opacity=".94"/></linearGradient></defs>
<rect width="{_WIDTH}" height="{_HEIGHT}" fill="url(#sky)"/>{"".join(scene(rng, colours))}
<rect width="{_WIDTH}" height="{_HEIGHT}" fill="url(#foot)"/>{"".join(_lettering(rng, work, title, colours))}
</svg>"""
