"""The feature space of a kernel, spanned by landmarks. With every row a landmark, it is exact."""

from steadypca.spaces.kernels.features import FeatureMap
from steadypca.spaces.kernels.images import FeatureRows
from steadypca.spaces.kernels.kernel import Kernel
from steadypca.spaces.kernels.preimages import PreImages
from steadypca.spaces.kernels.space import KernelSpace

__all__ = ["FeatureMap", "FeatureRows", "Kernel", "KernelSpace", "PreImages"]
