"""95% intervals."""

import numpy as np


def mean_interval(values: np.ndarray) -> tuple[float, float, float]:
    """The mean of what is not NaN, and its 95% interval by Student's t."""
    from scipy.stats import sem, t

    known = values[~np.isnan(values)]
    if len(known) < 2:
        return float(known.mean()) if len(known) else np.nan, np.nan, np.nan
    margin = t.ppf(0.975, len(known) - 1) * sem(known)
    return float(known.mean()), float(known.mean() - margin), float(known.mean() + margin)


def quantiles(samples: np.ndarray) -> tuple[float, float]:
    known = samples[~np.isnan(samples)]
    low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (np.nan, np.nan)
    return float(low), float(high)
