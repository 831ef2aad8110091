"""How well the default finds the true components, beside every peer on the same samples."""

import os

# The fits are small, so BLAS threads would only wait on each other. R inherits this too.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
