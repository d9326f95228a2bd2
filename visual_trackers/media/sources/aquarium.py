"""Drawings for the built-in scene. Sprites are BGRA, drawn large and then reduced."""

import cv2
import numpy as np

from visual_trackers.core.frame import Array, Size

Colour = tuple[int, int, int]
_DARK, _WHITE = (25, 25, 35, 255), (245, 245, 240, 255)


def fish(size: Size, body: Colour, bands: tuple[int, ...]) -> Array:
    """Return a fish that faces right, with white bands at these hundredths of its length."""
    sprite, colour = np.zeros((260, 320, 4), np.uint8), (*body, 255)
    for fin in (
        [(4, 60), (90, 130), (4, 200), (22, 130)],
        [(110, 70), (130, 4), (230, 55)],
        [(130, 190), (140, 256), (220, 205)],
    ):
        cv2.fillPoly(sprite, [np.array(fin)], colour)
        cv2.polylines(sprite, [np.array(fin)], True, _DARK, 8)
    skin, inside = np.full_like(sprite, colour), np.zeros(sprite.shape[:2], np.uint8)
    for place in bands:
        for shade, width in ((_DARK, 40), (_WHITE, 26)):
            cv2.ellipse(skin, (round(3.2 * place) - 18, 130), (18, 110), 0, -90, 90, shade, width)
    cv2.ellipse(inside, (190, 130), (125, 85), 0, 0, 360, 255, -1)
    sprite[inside > 0] = skin[inside > 0]
    cv2.ellipse(sprite, (190, 130), (125, 85), 0, 0, 360, _DARK, 7)
    for shade, radius in ((_WHITE, 19), (_DARK, 12)):
        cv2.circle(sprite, (272, 108), radius, shade, -1)
    cv2.ellipse(sprite, (296, 142), (20, 14), 0, 30, 130, _DARK, 6)
    return np.asarray(cv2.resize(sprite, size, interpolation=cv2.INTER_AREA))


def tank(size: Size) -> Array:
    """Return BGR water with weeds, bubbles and a bed of pebbles."""
    (width, height), random = size, np.random.default_rng(0)
    image = np.linspace((215, 170, 90), (125, 80, 25), height)[:, None].repeat(width, axis=1).astype(np.uint8)
    for x, length, green in random.integers((0, 120, 90), (width, height - 60, 170), (26, 3)).tolist():
        rises = np.arange(0, length, 6)
        stem = np.column_stack([x + 12 * np.sin(rises / 28 + x), height - rises]).astype(np.int32)
        cv2.polylines(image, [stem], False, (70, green, 30), 4 + x % 5, cv2.LINE_AA)
    for x, y, radius in random.integers((0, 0, 2), (width, height, 9), (70, 3)).tolist():
        cv2.circle(image, (x, y), radius, (240, 220, 180), 1, cv2.LINE_AA)
    image[height - 40 :] = (120, 165, 190)
    for x, y, radius, grey in random.integers((0, height - 44, 4, 70), (width, height, 14, 210), (260, 4)).tolist():
        cv2.ellipse(image, (x, y), (radius, 2 * radius // 3), 0, 0, 360, (grey - 20, grey, grey + 15), -1, cv2.LINE_AA)
    return image


def tower(size: Size) -> Array:
    """Return a BGR tower of stones, with a window."""
    (width, height), random = size, np.random.default_rng(1)
    image = np.full((height, width, 3), 55, np.uint8)
    for row, y in enumerate(range(0, height, 20)):
        for x in range(-16 * (row % 2), width, 32):
            cv2.rectangle(image, (x + 1, y + 1), (x + 30, y + 18), [int(random.integers(105, 150))] * 3, -1)
    cv2.ellipse(image, (width // 2, height // 4), (16, 24), 0, 0, 360, _DARK, -1, cv2.LINE_AA)
    return image
