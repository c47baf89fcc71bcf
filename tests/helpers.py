"""What several test files need."""

import time

# A few steps on small images: enough to go through every stage
TINY = {"steps": 6, "refine_steps": 4, "image_size": 16, "hidden_size": 8}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return outcome
