"""How long our calls take, as a ratio to a peer's in the same run."""

import os

# Either would hold OpenBLAS to kernels that this processor did not choose. They are read once, as
# NumPy loads, which is why this comes before any other import.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
