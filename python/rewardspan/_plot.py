"""One plot of a result's report."""

import pathlib
from dataclasses import dataclass, field

from ._errors import InputError
from ._paths import Path, expand


@dataclass(frozen=True)
class Plot:
    """A plot with its title and its reading drawn in, so that it stands alone.

    A notebook shows it as a picture.
    """

    title: str
    svg: str = field(repr=False)

    def save(self, path: Path) -> None:
        """Write the plot as an SVG file."""
        file = pathlib.Path(expand(path))
        if file.suffix.lower() != ".svg":
            raise InputError(f"cannot write {file}: a plot is saved as SVG. End the name with .svg")
        file.write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg
