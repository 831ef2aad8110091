"""Inequalities for PCA, as plain functions. docs/theory.md maps them to their sources.

G is the true covariance or Gram operator and Ĝ an estimate. A bound that says nothing is
infinite, or is the trivial bound where there is one.

- The best available: `operator_bounds`, `variance_bounds`, `projection_bounds`, `energy_bounds`.
- Radii of the truncated estimator: `truncated_radius`, `truncated_envelope`, `truncation_level`,
  `trace_bound`, `norm_bound`, `rows_needed`, `paired_kurtosis`.
- Giulini (2017), "Robust PCA and pairs of projections in a Hilbert space": `spectral_gaps`,
  `projector_perturbation`, `lipschitz_perturbation`, `lipschitz_perturbation_from_traces`,
  `eigenvalue_intervals`, `net_radius`, `net_rows_needed`, `projector_error`, `lipschitz_error`,
  `energy_loss`, `energy_error`, `minsker_radius`, `minsker_groups`.
- Sharper than those: `davis_kahan`, `leakage`, `variance_lost`, `ramp_error`, `chebyshev_radius`.
"""

from steadypca.bounds.best import (
    Energy,
    energy_bounds,
    operator_bounds,
    projection_bounds,
    variance_bounds,
)
from steadypca.bounds.knowledge import Deviation, Eigenvalues, Envelope, Norms
from steadypca.bounds.paper import (
    eigenvalue_intervals,
    energy_error,
    energy_loss,
    lipschitz_error,
    lipschitz_perturbation,
    lipschitz_perturbation_from_traces,
    projector_error,
    projector_perturbation,
    spectral_gaps,
)
from steadypca.bounds.published import (
    chebyshev_radius,
    minsker_groups,
    minsker_radius,
    net_radius,
    net_rows_needed,
)
from steadypca.bounds.sharper import davis_kahan, leakage, ramp_error, variance_lost
from steadypca.bounds.truncation import (
    norm_bound,
    paired_kurtosis,
    rows_needed,
    trace_bound,
    truncated_envelope,
    truncated_radius,
    truncation_level,
)
from steadypca.maths.filters import LipschitzFunction, Ramp

__all__ = [
    "Deviation",
    "Eigenvalues",
    "Energy",
    "Envelope",
    "LipschitzFunction",
    "Norms",
    "Ramp",
    "chebyshev_radius",
    "davis_kahan",
    "eigenvalue_intervals",
    "energy_bounds",
    "energy_error",
    "energy_loss",
    "leakage",
    "lipschitz_error",
    "lipschitz_perturbation",
    "lipschitz_perturbation_from_traces",
    "minsker_groups",
    "minsker_radius",
    "net_radius",
    "net_rows_needed",
    "norm_bound",
    "operator_bounds",
    "paired_kurtosis",
    "projection_bounds",
    "projector_error",
    "projector_perturbation",
    "ramp_error",
    "rows_needed",
    "spectral_gaps",
    "trace_bound",
    "truncated_envelope",
    "truncated_radius",
    "truncation_level",
    "variance_bounds",
    "variance_lost",
]
