"""A method of your own, with every protocol and report:

stillyou evaluate DATA --method default --method examples/own_method.py:NearestNeighbors
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from stillyou import Kind
from stillyou.methods import register
from stillyou.methods.simple import SimpleMethod


@register
@dataclass(frozen=True)
class NearestNeighbors(SimpleMethod):
    name = "nearest-neighbors"
    kinds = (Kind.GAIT, Kind.ECG, Kind.TOUCH)
    k: int = 3

    def features(self, samples):
        return np.nan_to_num(samples.features)

    def fit(self, own, strangers):
        return {"scale": strangers.std(axis=0) + 1e-6}

    def similarity(self, template, rows):
        scale = template["scale"]
        distances = cdist(rows / scale, template["rows"] / scale, "cityblock")
        return -np.log1p(np.sort(distances)[:, : self.k].mean(axis=1))
