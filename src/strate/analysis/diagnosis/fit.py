"""How well a network fits a sample, beside the best constant prediction."""

import math

import numpy as np

from strate.analysis.diagnosis.sampling import Sample
from strate.arrays import Array
from strate.maths import passes
from strate.maths.outputs import CLASSIFYING, OUTPUTS
from strate.network import Network

#: A fit is solved with this little of the constant's loss left, or of its mistakes.
SOLVED_LOSS, SOLVED_ERROR = 0.1, 0.05
_TINY = 1e-12


class Fit:
    def __init__(self, network: Network, sample: Sample) -> None:
        self.output, self.sample = network.output, sample
        self.seen = passes.forward(network.layers, sample.X.astype(network.dtype, copy=False))
        targets, loss_of = sample.targets.astype(float), OUTPUTS[self.output].loss
        mean = sample.shares @ targets
        constant = np.broadcast_to(self._sums_for(mean), targets.shape)
        z = self.seen.z[-1].astype(float)
        self.losses, self.constant_losses = loss_of(z, targets), loss_of(constant, targets)
        self.loss, self.constant_loss = sample.mean(self.losses), sample.mean(self.constant_losses)
        self.residuals = self.seen.a[-1] - targets
        self.classifies = self.output in CLASSIFYING
        #: For a classifier, the share of the rows that it gets wrong. Otherwise NaN.
        self.mistakes = self._mistakes(z)
        self.error = sample.mean(self.mistakes)
        self.constant_error = sample.mean(self._mistakes(constant))

    @property
    def skill(self) -> float:
        """The share of the constant's loss that is gone: R², for a squared error."""
        if (self.sample.y == self.sample.y[0]).all():  # nothing to learn, and no scale to judge by
            return 1.0 if math.isfinite(self.loss) else math.nan
        return float(1 - np.divide(self.loss, self.constant_loss))

    @property
    def solved(self) -> bool:
        right = self.error < SOLVED_ERROR * self.constant_error and self.skill > 0.5
        return self.skill >= 1 - SOLVED_LOSS or right

    def _sums_for(self, prediction: Array) -> Array:
        """What the last layer's z must be to give this prediction."""
        if self.output == "identity":
            return prediction
        odds_against = np.maximum(1 - prediction, _TINY) if self.output == "sigmoid" else 1
        return np.asarray(np.log(np.maximum(prediction, _TINY) / odds_against))

    def _mistakes(self, z: Array) -> Array:
        if self.output == "softmax":
            return np.asarray(z.argmax(axis=1) != self.sample.y, float)
        if self.output == "sigmoid":
            return np.asarray(((z >= 0) != (self.sample.y >= 0.5)).any(axis=1), float)
        return np.full(len(z), np.nan)
