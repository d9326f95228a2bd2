"""The simulated world: people walk, the robot drives as it is told, and its camera sees them."""

from __future__ import annotations

import math
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Size
from visual_trackers.robot.locating import Placement
from visual_trackers.robot.steering import Command
from visual_trackers.simulation.model import CEILING, FIELD_OF_VIEW, PERSON_HEIGHT, build_model, import_mujoco
from visual_trackers.simulation.room import HALF_SIDES, PEOPLE, PILLAR_RADIUS, ROBOT_START, STEP, plan_room, pushed_out
from visual_trackers.simulation.sensor import Sensor
from visual_trackers.simulation.setup import CAMERA_HEIGHT

_ROBOT_RADIUS, _HALF_WIDTH, _ELBOW_ROOM = 0.25, 0.27, 0.6
_RESPONSE_TIME = 0.1  # Seconds in which the wheels take up a command.
_FASTEST_WALK = 1.6
_STRIDE = 1.3  # Metres for a step with each foot.
_SWINGS = np.array([0.45, -0.45, -0.35, 0.35])  # Radians at one metre a second.


class World:
    """A room made from a seed. `robot` is x, y and heading, `speeds` are its forward and turning ones."""

    def __init__(self, seed: int, size: Size = (480, 360), twin: bool = False) -> None:
        random, self._mujoco = np.random.default_rng(seed), import_mujoco()
        self.room, self.size, self.time = plan_room(random), size, 0.0
        self.robot, self.speeds = np.array([*ROBOT_START, 0.0]), np.zeros(2)
        self.people = self.room.walks[:, 0].copy()
        self._headings, self._phases, self._paces = np.zeros((3, PEOPLE))
        self._focal = size[1] / 2 / math.tan(math.radians(FIELD_OF_VIEW) / 2)
        self._model = build_model(self.room, size, twin, random)
        self._data, self._sensor = self._mujoco.MjData(self._model), Sensor(size, random)
        self._gl = self._mujoco.GLContext(*size)
        self._gl.make_current()
        self._scene, self._context = self._mujoco.MjvScene(self._model, 200), self._mujoco.MjrContext(self._model, 50)
        self._mujoco.mjr_setBuffer(self._mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def close(self) -> None:
        """Free the renderer."""
        self._gl.make_current()
        self._context.free()
        del self._gl  # That frees it. At the interpreter's exit it would be too late.

    @property
    def calibration(self) -> Any:
        """The fields of the camera's `CameraInfo`."""
        (width, height), focal = self.size, self._focal
        matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return SimpleNamespace(
            width=width,
            height=height,
            distortion_model='plumb_bob',
            d=[0.0] * 5,
            k=matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.pad(matrix, ((0, 0), (0, 1))).ravel(),
            binning_x=0,
            binning_y=0,
            roi=SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0, do_rectify=False),
        )

    @property
    def camera(self) -> Placement:
        """The optical frame in the room's."""
        cos, sin = math.cos(self.robot[2]), math.sin(self.robot[2])
        return Placement(
            np.array([[sin, 0, cos], [-cos, 0, sin], [0, -1, 0]]), np.append(self.robot[:2], CAMERA_HEIGHT)
        )

    def box_of(self, person: int) -> Box | None:
        """Return where a person would be on the image if nothing hid them, unless they are behind the camera."""
        rotation, translation = self.camera
        x, y, z = (rotation.T @ (np.append(self.people[person], PERSON_HEIGHT / 2) - translation)).tolist()
        if z < _HALF_WIDTH:
            return None
        box = Box.around(x, y, 2 * _HALF_WIDTH, PERSON_HEIGHT).zoomed(self._focal / z, self._focal / z)
        return box.moved(self.size[0] / 2, self.size[1] / 2)

    def step(self, seconds: float, command: Command, walking: bool = True) -> None:
        """Let time pass. The robot slides along pillars and walls, and people step round it and each other."""
        self.speeds += -math.expm1(-seconds / _RESPONSE_TIME) * ((command.forward, command.yaw) - self.speeds)
        (forward, turn), heading = self.speeds * seconds, self.robot[2]
        place = self.robot[:2] + forward * np.array([math.cos(heading + turn / 2), math.sin(heading + turn / 2)])
        place = pushed_out(place, self.room.pillars, PILLAR_RADIUS + _ROBOT_RADIUS).clip(
            0.8 - HALF_SIDES, HALF_SIDES - 0.8
        )
        self.robot = np.append(place, heading + turn)
        self.time += seconds * walking
        for person, walk in enumerate(self.room.walks):
            self._walk(
                person, np.array([np.interp(self.time / STEP, range(len(walk)), one) for one in walk.T]), seconds
            )

    def see(self) -> tuple[Array, Array]:
        """Return the camera's BGR image, and its depth in millimetres."""
        image, buffer = self._render('robot')
        near, far = (self._model.stat.extent * plane for plane in (self._model.vis.map.znear, self._model.vis.map.zfar))
        return self._sensor.colour(image), self._sensor.depth((1 - buffer * (1 - near / far)) / near)

    def from_above(self) -> Array:
        """Return a BGR picture of the whole room, with a ring round the person to follow."""
        image = self._render('above')[0]
        zoom = self.size[1] / 2 / math.tan(math.radians(self._model.camera('above').fovy.item()) / 2)
        zoom /= self._model.camera('above').pos[2] - PERSON_HEIGHT / 2
        x, y = np.round(np.array(self.size) / 2 + self.people[0] * (zoom, -zoom)).astype(int).tolist()
        return np.asarray(cv2.circle(image, (x, y), round(0.55 * zoom), (255, 255, 255), 2, cv2.LINE_AA))

    def _walk(self, person: int, wanted: Array, seconds: float) -> None:
        place = self.people[person]
        way = (wanted - place) * min(_FASTEST_WALK * seconds / max(math.dist(wanted, place), 1e-9), 1)
        moved = pushed_out(place + way, self.room.pillars, PILLAR_RADIUS + _HALF_WIDTH)
        moved = pushed_out(moved, np.vstack([self.robot[:2], self.people[:person]]), _ELBOW_ROOM)
        length, blend = math.dist(moved, place), min(6 * seconds, 1)
        if length > 0.1 * seconds:
            turn = math.atan2(*(moved - place)[::-1]) - self._headings[person]
            self._headings[person] += blend * math.remainder(turn, math.tau)
        self._paces[person] += blend * (min(length / seconds, 1) - self._paces[person])
        self._phases[person] += math.tau * length / _STRIDE
        self.people[person] = moved

    def _render(self, view: str) -> tuple[Array, Array]:
        mujoco, model, data, (width, height) = self._mujoco, self._model, self._data, self.size
        limbs = (self._paces * np.sin(self._phases))[:, None] * _SWINGS
        data.qpos[:] = np.append(self.robot, np.column_stack([self.people, self._headings, limbs]))
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        camera, viewport = mujoco.MjvCamera(), mujoco.MjrRect(0, 0, width, height)
        camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera(view).id
        options = mujoco.MjvOption()
        options.geomgroup[CEILING] = view == 'robot'
        mujoco.mjv_updateScene(model, data, options, None, camera, mujoco.mjtCatBit.mjCAT_ALL, self._scene)
        image, buffer = np.empty((height, width, 3), np.uint8), np.empty((height, width), np.float32)
        self._gl.make_current()
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(image, buffer, viewport, self._context)
        return cv2.cvtColor(cv2.flip(image, 0), cv2.COLOR_RGB2BGR), cv2.flip(buffer, 0)
