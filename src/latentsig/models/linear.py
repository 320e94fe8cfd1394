"""Penalised linear models. A run fits thousands of tiny ones, so these skip a general library's per-call checks."""

import numpy as np

from latentsig.core.arrays import Array, Rows, column_deviations, largest
from latentsig.core.fitted import Linear
from latentsig.models.encoding import activate

# The LASSO tries so many penalties, down to this share of the one that zeroes every coefficient.
_PATH_LENGTH = 20
_SMALLEST_PENALTY = 0.02
_INNER_FOLDS = 5
_SCREENED = 500
# A column is constant if its SD is under this share of its size.
_CONSTANT_BELOW = 1e-6
_MOST_NEWTON_STEPS = 50
# Convergence is quadratic: after a step this small, the error is about its square.
_LAST_NEWTON_STEP = 3e-3


def standardise(x: Array) -> tuple[Array, Array, Array]:
    """Columns with mean 0 and variance 1, and their means and SDs. A constant column becomes zeros."""
    mean = x.mean(axis=0)
    z = x - mean
    deviation = np.sqrt(np.einsum("ij,ij->j", z, z) / len(x))
    deviation[deviation <= _CONSTANT_BELOW * np.abs(mean)] = np.inf
    z /= deviation
    return z, mean, deviation


def predict_linear(model: Linear, x: Array) -> Array:
    used = model.weights.any(axis=1)
    out = x[:, used].astype(np.float64) @ model.weights[used] + model.intercept
    if not model.logistic:
        return out
    out = activate("sigmoid", out)
    if out.shape[1] == 1:
        return out
    return out / np.maximum(out.sum(axis=1, keepdims=True), 1e-300)


def fit_ridge(x: Array, targets: Array, penalty: float, logistic: bool) -> Linear:
    """Minimise the summed loss plus penalty x |beta|^2 / 2 for each target, on columns scaled together to variance 1.

    The loss is logistic, or 1/8 of the squared error, which is the logistic loss's curvature at its centre: one penalty
    then means the same for both. One scale for all columns keeps a gene that barely varies from weighing as much.
    """
    mean = x.mean(axis=0, dtype=np.float64)
    design = np.ones((len(x), len(mean) + 1))
    z = np.subtract(x, mean, out=design[:, :-1])
    deviation = np.sqrt(np.mean(z * z))
    if deviation == 0:
        deviation = 1.0
    z /= deviation
    ridge = np.diag(np.append(np.full(len(mean), penalty), 1e-9))
    if logistic:
        beta = np.column_stack([_newton(design, target, ridge) for target in targets.T])
    else:
        beta = np.linalg.solve(design.T @ design + 4 * ridge, design.T @ targets)
    weights = beta[:-1] / deviation
    intercept = beta[-1] - mean @ beta[:-1] / deviation
    return Linear(weights, intercept, logistic)


def _newton(design: Array, target: Array, ridge: Array) -> Array:
    beta = np.zeros(design.shape[1])
    for _ in range(_MOST_NEWTON_STEPS):
        fitted = activate("sigmoid", design @ beta)
        # A matrix times its own transpose takes half the work of another product.
        weighted = design * np.sqrt(fitted * (1 - fitted))[:, None]
        curvature = weighted.T @ weighted + ridge
        gradient = design.T @ (target - fitted) - ridge @ beta
        step = np.linalg.solve(curvature, gradient)
        beta += step
        if np.abs(step).max() < _LAST_NEWTON_STEP:
            break
    return beta


def net_path(z: Array, targets: Array, l1_share: float, penalties: Array, tolerance: float = 1e-3) -> Array:
    """Elastic-net coefficients of standardised `z`, as penalties x features x targets, for descending `penalties`.

    They minimise |y - Z b|^2 / 2n + penalty (l1_share |b|_1 + (1 - l1_share) |b|^2 / 2) (Friedman et al. 2010).
    """
    from latentsig.kernels.descent import descend

    columns = np.ascontiguousarray(z.T, np.float32)
    path = np.zeros((len(penalties), z.shape[1], targets.shape[1]))
    for k, target in enumerate(targets.T):
        residual = (target - target.mean()).astype(np.float32)
        beta = np.zeros(z.shape[1])
        precision = max(tolerance * float(residual.std()), 1e-30)
        for step, penalty in enumerate(penalties):
            l1 = float(penalty * l1_share)
            l2 = float(penalty * (1 - l1_share))
            descend(columns, residual, beta, l1, l2, precision)
            path[step, :, k] = beta
    return path


def _pulls(z: Rows, targets: Array) -> Array:
    """Each feature's largest |covariance| with a target. The LASSO's coefficients are all zero above the largest."""
    centred = (targets - targets.mean(axis=0)).astype(z.dtype)
    return np.abs(centred.T @ z).max(axis=0) / len(z)


def net_weights(x: Array, targets: Array, l1_share: float, share_of_zeroing: float) -> Array:
    """Each feature's elastic-net weight, at a share of the smallest penalty that zeroes them all: the length of its
    standardised coefficients over the targets, times its SD."""
    z, _, deviation = standardise(x)
    scaled, _, _ = standardise(targets)
    penalty = share_of_zeroing * _pulls(z, scaled).max() / l1_share
    beta = net_path(z, scaled, l1_share, np.array([penalty]))[0]
    return np.linalg.norm(beta, axis=1) * np.nan_to_num(deviation, posinf=0)


def fit_lasso(x: Rows, targets: Array, random: np.random.Generator, eligible: Array | None = None) -> Linear:
    """LASSO with its penalty chosen by inner cross-validation. Each fit sees its own rows' 500 most correlated
    features: the rest almost never enter, and sweeping them is most of the cost."""
    deviations = column_deviations(x)
    deviations[deviations <= _CONSTANT_BELOW * np.abs(x[0])] = np.inf
    features = np.arange(x.shape[1]) if eligible is None else np.flatnonzero(eligible)
    zeroing = (_pulls(x, targets) / deviations)[features].max()
    penalties = zeroing * np.geomspace(1, _SMALLEST_PENALTY, _PATH_LENGTH)

    def path(rows: Array, steps: int) -> tuple[Array, Array, Array]:
        centred = (targets - targets[rows].mean(axis=0)) * rows[:, None]
        screened = features[largest((_pulls(x, centred) / deviations)[features], _SCREENED)]
        z, mean, deviation = standardise(x.take(screened, axis=1)[rows])
        betas = net_path(z, targets[rows], 1.0, penalties[:steps]) / deviation[:, None]
        return screened, betas, targets[rows].mean(axis=0) - mean @ betas

    folds = random.permutation(len(x)) % min(_INNER_FOLDS, len(x))
    errors = np.zeros(_PATH_LENGTH)
    for fold in np.unique(folds):
        test = folds == fold
        screened, betas, intercepts = path(~test, _PATH_LENGTH)
        predicted = x.take(screened, axis=1)[test] @ betas + intercepts[:, None]
        errors += ((predicted - targets[test]) ** 2).sum(axis=(1, 2))
    best = int(errors.argmin())
    screened, betas, intercepts = path(np.ones(len(x), bool), best + 1)
    weights = np.zeros((x.shape[1], targets.shape[1]))
    weights[screened] = betas[-1]
    return Linear(weights, intercepts[-1], False)
