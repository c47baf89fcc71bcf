"""A run is one method fitted to one data set: doing it, queueing it, storing and exporting it."""
