"""The room and its people as a MuJoCo model, with generated textures."""

from __future__ import annotations

import colorsys
import os
from typing import Any

import cv2
import numpy as np

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array
from visual_trackers.simulation.room import HALF_SIDES, PEOPLE, PILLAR_RADIUS, Room
from visual_trackers.simulation.setup import CAMERA_HEIGHT

PERSON_HEIGHT = 1.72
FIELD_OF_VIEW = 64.0  # Degrees from top to bottom.
CEILING = 1  # Its group of geoms.
_SIDE = 64
_PLANAR = '<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint axis="0 0 1"/>'
Random = np.random.Generator


def import_mujoco() -> Any:
    """Return MuJoCo, set to render without a display unless MUJOCO_GL says otherwise."""
    os.environ.setdefault('MUJOCO_GL', 'osmesa')
    try:
        import mujoco
    except ModuleNotFoundError:
        raise InputError('the simulated robot needs MuJoCo: pip install mujoco') from None
    except (ImportError, AttributeError, OSError):  # PyOpenGL fails in any of these ways without its library.
        mujoco = None
    if not hasattr(mujoco, 'GLContext'):
        raise InputError('the simulated robot needs an OpenGL library: sudo apt install libosmesa6')
    return mujoco


def build_model(room: Room, size: tuple[int, int], twin: bool, random: Random) -> Any:
    """Return a model whose joints are x, y and heading of the robot, then those and four limbs of each person."""
    textures = {'floor': _pattern(_colour(random, 0.2), random), 'wall': _pattern(_colour(random, 0.15), random)}
    textures |= {f'thing{number}': _pattern(_colour(random, 0.5), random) for number in range(6)}
    for number, clothes in enumerate(_clothes(twin, random)):
        textures |= {f'shirt{number}': clothes[0], f'trousers{number}': clothes[1]}
    assets = ''.join(
        f'<texture name="{name}" type="2d" builtin="flat" width="{_SIDE}" height="{_SIDE}"/>'
        f'<material name="{name}" texture="{name}" specular="0" '
        f'texrepeat="{"8 6" if name == "floor" else "8 1" if name == "wall" else "1 1"}"/>'
        for name in textures
    )
    model = import_mujoco().MjModel.from_xml_string(f"""<mujoco>
      <visual>
        <global offwidth="{size[0]}" offheight="{size[1]}"/><map znear="0.01" zfar="5"/>
        <quality shadowsize="0" offsamples="0" numslices="10" numstacks="4" numquads="1"/>
        <headlight ambient="0.55 0.55 0.55" diffuse="0.25 0.25 0.25" specular="0 0 0"/>
      </visual>
      <statistic extent="10"/><asset>{assets}</asset>
      <worldbody>
        <light directional="true" dir="0.4 0.3 -1" diffuse="0.45 0.45 0.4" specular="0 0 0" castshadow="false"/>
        {_furniture(room, random)}
        <camera name="above" pos="0 0 14" fovy="50"/>
        <body>{_PLANAR}
          <geom type="cylinder" size="0.25 0.15" pos="0 0 0.15" rgba="0.9 0.9 0.95 1"/>
          <geom type="box" size="0.12 0.06 0.02" pos="0.15 0 0.32" rgba="0.9 0.1 0.1 1"/>
          <camera name="robot" pos="0 0 {CAMERA_HEIGHT}" xyaxes="0 -1 0 0 0 1" fovy="{FIELD_OF_VIEW}"/>
        </body>
        {''.join(_person(number, random) for number in range(PEOPLE))}
      </worldbody></mujoco>""")
    model.tex_data[:] = np.ravel(list(textures.values()))
    return model


def _colour(random: Random, saturation: float) -> Array:
    return 255 * np.array(colorsys.hsv_to_rgb(random.random(), saturation, random.uniform(0.45, 0.9)))


def _pattern(colour: Array, random: Random) -> Array:
    """Return checks or stripes of a colour, with some grain."""
    shades = cv2.resize(
        random.uniform(0.65, 1.1, random.choice([1, 4, 8], 2)), (_SIDE,) * 2, interpolation=cv2.INTER_NEAREST
    )
    grain = cv2.resize(random.uniform(0.9, 1.1, (16, 16)), (_SIDE,) * 2)
    return np.asarray((shades * grain)[:, :, None] * colour).clip(0, 255).astype(np.uint8)


def _clothes(twin: bool, random: Random) -> list[list[Array]]:
    """Dress everybody. The second has the target's shirt, and the third has nearly both of its colours."""
    colours = [[_colour(random, random.uniform(0.3, 0.9)), 0.6 * _colour(random, 0.5)] for _ in range(PEOPLE)]
    colours[2] = [colour * random.uniform(0.75, 1.25, 3) for colour in colours[0]]
    clothes = [[_pattern(colour, random) for colour in pair] for pair in colours]
    clothes[1] = [clothes[0][0], clothes[0 if twin else 1][1]]
    return clothes


def _furniture(room: Room, random: Random) -> str:
    width, length = HALF_SIDES
    geoms = [f'<geom type="plane" size="{width} {length} 20" material="floor"/>']
    geoms.append(f'<geom type="plane" size="{width} {length} 20" pos="0 0 3" zaxis="0 0 -1" group="{CEILING}"/>')
    for along, away, facing in ((width, length, 0), (length, width, 90), (width, length, 180), (length, width, 270)):
        things = f'<geom type="plane" size="{along} 1.5 20" pos="0 {away} 1.5" zaxis="0 -1 0" material="wall"/>'
        for place in np.arange(1.5 - along, along - 1, 2.4):
            half_width, half_height = random.uniform((0.4, 0.3), (1.0, 1.0))
            things += (
                f'<geom type="box" size="{half_width} {half_height} 0.25" pos="{place} {away - 0.25} {half_height}" '
                f'zaxis="0 -1 0" material="thing{random.integers(6)}"/>'
            )
        geoms.append(f'<body euler="0 0 {facing}">{things}</body>')
    return ''.join(geoms) + ''.join(
        f'<geom type="cylinder" size="{PILLAR_RADIUS} 1.5" pos="{x} {y} 1.5" material="thing{random.integers(6)}"/>'
        for x, y in room.pillars
    )


def _person(number: int, random: Random) -> str:
    skin, hair = (
        random.uniform(0.4, 1) * np.array([0.95, 0.72, 0.58]),
        random.uniform(0.1, 0.5) * np.array([1, 0.7, 0.4]),
    )
    limbs = ''.join(
        f'<body pos="0 {side * apart} {top}"><joint axis="0 1 0"/>'
        f'<geom type="capsule" size="{radius}" fromto="0 0 0 0 0 {-length}" material="{cloth}{number}"/></body>'
        for apart, top, radius, length, cloth in (
            (0.09, 0.88, 0.08, 0.8, 'trousers'),
            (0.22, 1.38, 0.05, 0.55, 'shirt'),
        )
        for side in (-1, 1)
    )
    return (
        f'<body>{_PLANAR}<geom type="ellipsoid" size="0.13 0.2 0.36" pos="0 0 1.16" material="shirt{number}"/>'
        f'<geom type="sphere" size="0.1" pos="0.02 0 1.59" rgba="{" ".join(map(str, skin))} 1"/>'
        f'<geom type="sphere" size="0.105" pos="-0.01 0 1.615" rgba="{" ".join(map(str, hair))} 1"/>{limbs}</body>'
    )
