"""The default estimator: far rows count as far as they have something to say.

1. `pilot`: weights w that would be ideal if far rows were only louder copies of near ones.
2. `evidence`: whether far rows differ from near ones in shape, by more than their own noise.
3. The axes come from the weights w^tempering. The exponent falls from 1 to 0 as the evidence
   grows, and `cap` keeps any single row from making an axis by itself.
4. `measuring`, `variances`: the variance along each axis is measured with nearly full weights.
5. `witness`, `checks`: if that shows the damping to have done harm, the exponent is set to 0.
"""

from steadypca.covariance.adaptive.estimator import adaptive

__all__ = ["adaptive"]
