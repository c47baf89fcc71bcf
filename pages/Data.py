"""What is in my data, and was it read as I meant?"""

from gwdc_ui.sections import data_source, data_view
from gwdc_ui.shell import page

with page("Data"):
    data_source.choose()
    data_view.facts()
    data_source.reading_options()
    data_view.series_by_class()
