"""Penalised linear models. A run fits thousands of tiny ones, so these skip a general library's per-call checks."""

import numpy as np

from latentsig.core.arrays import Array, column_deviations, largest
from latentsig.core.fitted import Linear
from latentsig.kernels.descent import descend
from latentsig.models.encoding import activate

_INNER_FOLDS, _PATH_LENGTH, _SCREENED = 5, 20, 500


def standardise(x: Array) -> tuple[Array, Array, Array]:
    """Columns with mean 0 and variance 1, and their means and SDs. A constant column becomes zeros."""
    mean = x.mean(axis=0)
    z = x - mean
    deviation = np.sqrt(np.einsum("ij,ij->j", z, z) / len(x))
    deviation[deviation <= 1e-6 * np.abs(mean)] = np.inf
    z /= deviation
    return z, mean, deviation


def predict_linear(model: Linear, x: Array) -> Array:
    used = model.weights.any(axis=1)
    out = x[:, used].astype(np.float64) @ model.weights[used] + model.intercept
    if not model.logistic:
        return out
    out = activate("sigmoid", out)
    return out / np.maximum(out.sum(axis=1, keepdims=True), 1e-300) if out.shape[1] > 1 else out


def fit_ridge(x: Array, targets: Array, penalty: float, logistic: bool) -> Linear:
    """Minimise the summed loss plus penalty x |beta|^2 / 2 for each target, on columns scaled together to variance 1.

    The loss is logistic, or 1/8 of the squared error, which is the logistic loss's curvature at its centre: one penalty
    then means the same for both. One scale for all columns keeps a gene that barely varies from weighing as much.
    """
    mean = x.mean(axis=0, dtype=np.float64)
    design = np.ones((len(x), len(mean) + 1))
    z = np.subtract(x, mean, out=design[:, :-1])
    deviation = np.sqrt(np.mean(z * z)) or 1.0
    z /= deviation
    ridge = np.diag(np.append(np.full(len(mean), penalty), 1e-9))
    if logistic:
        beta = np.column_stack([_newton(design, target, ridge) for target in targets.T])
    else:
        beta = np.linalg.solve(design.T @ design + 4 * ridge, design.T @ targets)
    return Linear(beta[:-1] / deviation, beta[-1] - mean @ beta[:-1] / deviation, logistic)


def _newton(design: Array, target: Array, ridge: Array) -> Array:
    beta = np.zeros(design.shape[1])
    for _ in range(50):
        fitted = activate("sigmoid", design @ beta)
        curvature = (design.T * (fitted * (1 - fitted))) @ design + ridge
        step = np.linalg.solve(curvature, design.T @ (target - fitted) - ridge @ beta)
        beta += step
        # Convergence is quadratic: after a step this small, the error is about its square.
        if np.abs(step).max() < 3e-3:
            break
    return beta


def net_path(z: Array, targets: Array, l1_share: float, penalties: Array, tolerance: float = 1e-3) -> Array:
    """Elastic-net coefficients of standardised `z`, as penalties x features x targets, for descending `penalties`."""
    columns = np.ascontiguousarray(z.T, np.float32)
    path = np.zeros((len(penalties), z.shape[1], targets.shape[1]))
    for k, target in enumerate(targets.T):
        residual, beta = (target - target.mean()).astype(np.float32), np.zeros(z.shape[1])
        precision = max(tolerance * float(residual.std()), 1e-30)
        for step, penalty in enumerate(penalties):
            descend(columns, residual, beta, float(penalty * l1_share), float(penalty * (1 - l1_share)), precision)
            path[step, :, k] = beta
    return path


def _pulls(z: Array, targets: Array) -> Array:
    return np.abs(z.T @ (targets - targets.mean(axis=0)).astype(z.dtype)).max(axis=1) / len(z)


def net_weights(x: Array, targets: Array, l1_share: float, share_of_zeroing: float) -> Array:
    """Each feature's elastic-net weight, at a share of the smallest penalty that zeroes them all: the length of its
    standardised coefficients over the targets, times its SD."""
    (z, _, deviation), scaled = standardise(x), standardise(targets)[0]
    beta = net_path(z, scaled, l1_share, np.array([share_of_zeroing * _pulls(z, scaled).max() / l1_share]))[0]
    return np.linalg.norm(beta, axis=1) * np.nan_to_num(deviation, posinf=0)


def fit_lasso(x: Array, targets: Array, random: np.random.Generator) -> Linear:
    """LASSO with its penalty chosen by inner cross-validation. Each fit sees its own rows' 500 most correlated
    features: the rest almost never enter, and sweeping them is most of the cost."""
    deviations = column_deviations(x)
    deviations[deviations <= 1e-6 * np.abs(x[0])] = np.inf
    penalties = (_pulls(x, targets) / deviations).max() * np.geomspace(1, 0.02, _PATH_LENGTH)

    def path(rows: Array, steps: int) -> tuple[Array, Array, Array]:
        centred = (targets - targets[rows].mean(axis=0)) * rows[:, None]
        screened = largest(_pulls(x, centred) / deviations, _SCREENED)
        z, mean, deviation = standardise(x.take(screened, axis=1)[rows])
        betas = net_path(z, targets[rows], 1.0, penalties[:steps]) / deviation[:, None]
        return screened, betas, targets[rows].mean(axis=0) - mean @ betas

    folds, errors = random.permutation(len(x)) % min(_INNER_FOLDS, len(x)), np.zeros(_PATH_LENGTH)
    for fold in np.unique(folds):
        test = folds == fold
        screened, betas, intercepts = path(~test, _PATH_LENGTH)
        errors += ((x[np.ix_(test, screened)] @ betas + intercepts[:, None] - targets[test]) ** 2).sum(axis=(1, 2))
    screened, betas, intercepts = path(np.ones(len(x), bool), int(errors.argmin()) + 1)
    weights = np.zeros((x.shape[1], targets.shape[1]))
    weights[screened] = betas[-1]
    return Linear(weights, intercepts[-1], False)
