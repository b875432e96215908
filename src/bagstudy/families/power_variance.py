"""What the families share whose variance is a power of the mean: normal, Poisson, Tweedie and gamma."""

from typing import Any, ClassVar

import numpy as np

from bagstudy.families.family import Distribution, Scale, pearson_dispersion


class PowerVariance(Distribution):
    """The link is the identity for a power of 0, and otherwise the logarithm."""

    power: float
    boosting_loss: ClassVar[str]  # as scikit-learn names it

    def scale(self, y: np.ndarray, weight: np.ndarray) -> Scale:
        """The mean as the unit, and Pearson's dispersion around it."""
        mean = self.constant(y, weight)
        return Scale(0.0, mean, pearson_dispersion((y / mean - 1) ** 2, weight))

    def glm(self, penalty: float, total_weight: float, is_wide: bool) -> Any:
        from sklearn.linear_model import PoissonRegressor, TweedieRegressor

        # The two agree at a power of 1, where the general one is slower.
        model = PoissonRegressor() if self.power == 1 else TweedieRegressor(power=self.power)
        solver, tol = ("lbfgs", 1e-6) if is_wide else ("newton-cholesky", 1e-4)
        return model.set_params(
            alpha=penalty / total_weight, solver=solver, tol=tol, max_iter=1000, warm_start=True
        )

    def boosting(self, **settings: Any) -> Any:
        from sklearn.ensemble import HistGradientBoostingRegressor

        return HistGradientBoostingRegressor(loss=self.boosting_loss, **settings)
