"""Sends frames from a numpy loop. Start `ringscope push:rig`, before or after this script."""

import time

import numpy as np

import ringscope

FPS = 100
y, x = np.mgrid[-64:64, -64:64]
cell = np.exp(-(x**2 + y**2) / 1000)
random = np.random.default_rng(0)

with ringscope.push("rig", bits=12, fps=FPS) as camera:
    for number in range(150):
        # With a real camera, these two lines are the call of its maker's library that waits for a frame.
        flash = np.exp(-(number % 50) / 10) if number >= 50 else 0
        frame = random.poisson(100 + 500 * cell * (1 + 2 * flash)).astype(np.uint16)
        camera.send(frame, time_s=number / FPS, number=number)
        time.sleep(1 / FPS)
