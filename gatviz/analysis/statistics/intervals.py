"""95% intervals."""

import numpy as np

# No question gets a verdict from fewer.
MIN_EXAMPLES = 10


def mean_interval(
    values: np.ndarray, groups: np.ndarray | None = None
) -> tuple[float, float, float]:
    """The mean of what is not NaN, and its interval by Student's t.

    Values in one of `groups`, such as the atoms of a molecule, do not count as independent.
    """
    from scipy.stats import t

    rows = np.flatnonzero(~np.isnan(values))
    known = values[rows]
    names, members = np.unique(rows if groups is None else groups[rows], return_inverse=True)
    if (count := len(names)) < 2:
        return float(known.mean()) if len(known) else np.nan, np.nan, np.nan
    spread = np.linalg.norm(np.bincount(members, known - known.mean())) / len(known)
    margin = t.ppf(0.975, count - 1) * spread * np.sqrt(count / (count - 1))
    return float(known.mean()), float(known.mean() - margin), float(known.mean() + margin)


def quantiles(samples: np.ndarray) -> tuple[float, float]:
    known = samples[~np.isnan(samples)]
    low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (np.nan, np.nan)
    return float(low), float(high)


def paired_proportions(one: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """Of how much more often `one` is true, by Bonett and Price's adjusted Wald interval.

    Unlike a bootstrap, it stays wide when the two seldom or never differ.
    """
    count = len(one) + 2
    wins, losses = (((a & ~b).sum() + 1) / count for a, b in ((one, other), (other, one)))
    margin = 1.96 * np.sqrt((wins + losses - (wins - losses) ** 2) / count)
    return max(float(wins - losses - margin), -1), min(float(wins - losses + margin), 1)


def difference_margin(one: np.ndarray, other: np.ndarray) -> float:
    """Half the width of Welch's interval. A lone value is taken to vary as the others do."""
    from scipy.stats import t

    if len(one) == 1:
        spread = other.std(ddof=1) * np.sqrt(1 + 1 / len(other))
        return float(t.ppf(0.975, len(other) - 1) * spread)
    sizes = np.array([len(one), len(other)])
    variances = np.array([one.var(ddof=1), other.var(ddof=1)]) / sizes
    if not variances.any():
        return 0.0
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return float(t.ppf(0.975, freedom) * np.sqrt(variances.sum()))
