"""Is it learning?"""

from gwdc_ui.sections import training, training_setup
from gwdc_ui.shell import page

with page("Train"):
    training_setup.setup()
    training.watch_or_replay()
