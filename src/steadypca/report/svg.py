"""A plot as an SVG element that can share a page with others."""

import io
import re
import warnings
from collections.abc import Callable
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

WIDTH, HEIGHT = 4.7, 3.5
"""In inches. So narrow that on a phone, 10 points of text are still about 10 pixels."""

_DOTS_PER_INCH = 200
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "steadypca", "font.size": 10.5}
_XLINK = "{http://www.w3.org/1999/xlink}href"


def draw(plot: Callable[[Axes], object], prefix: str, height: float = HEIGHT) -> str:
    """Run `plot` on a figure of its own. Every id in the result starts with `prefix`."""
    text = io.StringIO()
    with style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # The browser draws the letters, from its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((WIDTH, height))
        FigureCanvasSVG(figure)
        plot(figure.add_subplot())
        figure.tight_layout(pad=0.4)
        figure.set_layout_engine(None)  # Or saving would draw everything twice.
        figure.savefig(text, format="svg", dpi=_DOTS_PER_INCH)
    return _inline(text.getvalue(), prefix)


def _inline(document: str, prefix: str) -> str:
    """Works on the parsed tree, so that nothing in a user's text is taken for an attribute."""
    root = ElementTree.fromstring(document)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        # A style sheet in an SVG would apply to the whole page.
        element[:] = [child for child in element if not child.tag.endswith(("}metadata", "}style"))]
        attributes = element.attrib
        if (name := attributes.pop("id", None)) and element.tag in ("path", "clipPath"):
            attributes["id"] = prefix + name
        if target := attributes.pop(_XLINK, None):
            attributes["href"] = re.sub("^#", f"#{prefix}", target)
        if "clip-path" in attributes:
            attributes["clip-path"] = attributes["clip-path"].replace("url(#", f"url(#{prefix}")
        element.tail = None
    root.attrib = {"viewBox": root.attrib["viewBox"], "aria-hidden": "true"}
    return ElementTree.tostring(root, encoding="unicode")
