"""Writes docs/settings.md from the declarations: `python -m gwdc_ui.cli.reference`."""

from gwdc_core.imaging.options import ImageSettings, WaveletSettings
from gwdc_core.methods.options import METHODS, all_settings
from gwdc_core.settings import Setting, declared, flag_of

_INTRO = """# Settings

Each setting is a keyword of the estimators, a flag of `gwdc cluster`, a widget, and a parameter
of the app's URL. One that is left open comes from the preset and the effort; see
[Methods](methods.md). The options for reading files are under [Formats](formats.md).
`python -m gwdc_ui.cli.reference` writes this page.
"""
_HEADER = "| Keyword | Flag | Default | Values | Meaning |\n| --- | --- | --- | --- | --- |\n"


def _line(item: Setting) -> str:
    default = "open" if item.default is None else f"`{item.default}`"
    return (
        f"| `{item.name}` | `{flag_of(item.name)}` | {default} | {item.allowed} | {item.help} |\n"
    )


def settings_page() -> str:
    """Every setting, grouped by the methods that take it."""
    sections: dict[str, str] = {}
    for name, item in all_settings().items():
        title = ", ".join(m.title for m in METHODS.values() if name in declared(m.settings))
        if name in declared(ImageSettings):
            title = f"Images: `to_images`, {title}"
        elif name in declared(WaveletSettings):
            title = f"Wavelet: `enhance`, {title}"
        sections[title] = sections.get(title, _HEADER) + _line(item)
    return _INTRO + "".join(f"\n## {title}\n\n{table}" for title, table in sections.items())


if __name__ == "__main__":
    print(settings_page(), end="")
