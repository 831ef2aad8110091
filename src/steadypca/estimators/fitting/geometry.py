"""What the path of a fit asks of the class that it serves."""

from typing import ClassVar

from steadypca.screen import Screened
from steadypca.spaces import Space, linear_space


class Geometry:
    """How screened rows get their coordinates. Unless overridden, these are the columns."""

    _is_linear: ClassVar[bool] = True
    """Whether coordinates are sums of columns. Only then do the components have loadings."""

    def _space(self, screened: Screened, components: int | None = None) -> Space:
        """The coordinates in which the estimator solves for so many `components`, or all."""
        return linear_space(screened.sample, components)

    def _lifted(self, screened: Screened, space: Space) -> Screened:
        """The origin and the units of whatever `space.lift` leads back to."""
        return screened


COLUMNS = Geometry()
